import type { BundleExports } from './agent-class.ts'
import { logLine } from './inspect.ts'

/** A bundle's code, as CommonJS wraps it. */
export type ModuleFactory = (
  module: { exports: unknown },
  exports: unknown,
  require: (name: string) => unknown,
) => void

/** `api` is what the bundle gets for `are-agents/agent`. */
export function instantiate(factory: ModuleFactory, api: object): BundleExports {
  const provide = (name: string): unknown => {
    if (name === 'are-agents/agent') return api
    throw new Error(`Cannot load "${name}": an agent can use only what was bundled with it.`)
  }
  const module = { exports: {} }
  try {
    factory.call(module.exports, module, module.exports, provide)
  } catch (thrown) {
    throw thrown instanceof Error ? thrown : new Error(logLine([thrown]))
  }
  return Object(module.exports)
}
