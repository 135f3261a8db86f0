// CommonJS. The host finds and compiles each file, and QuickJS itself links ES modules.
import { builtIn } from './built-ins.ts'
import { ask, host } from './host.ts'

type Namespace = Record<string, unknown>

interface Module {
  id: string
  filename: string
  exports: unknown
  require(specifier: string): unknown
}

const cache: Record<string, Module> = Object.create(null)
let held: Namespace = {}

export function hold(namespace: Namespace): void {
  held = namespace
}

export function requireFrom(parent: string): Module['require'] {
  const resolve = (specifier: string): string => ask('resolve', parent, specifier)
  return Object.assign((specifier: string) => load(resolve(specifier)), { resolve, cache })
}

export function load(path: string): unknown {
  const known = cache[path]
  if (known) return known.exports
  const module: Module = { id: path, filename: path, exports: {}, require: requireFrom(path) }
  cache[path] = module
  try {
    const format = ask<string>('formatOf', path)
    if (format === 'commonjs') run(module)
    else if (format === 'json') module.exports = JSON.parse(ask('textOf', path))
    else if (format === 'module') module.exports = requireModule(path)
    else {
      const library = (): Namespace => run(module) as Namespace
      module.exports = builtIn(path.slice('node:'.length), { requireFrom, library })
    }
  } catch (error) {
    delete cache[path]
    throw error
  }
  return module.exports
}

function run(module: Module): unknown {
  const { filename, exports, require } = module
  const wrapper = host.compile(filename) as (...args: unknown[]) => void
  const folder = filename.slice(0, filename.lastIndexOf('/'))
  wrapper.call(exports, exports, require, module, filename, folder)
  return module.exports
}

/** By Node's rules for `require` of an ES module. */
function requireModule(path: string): unknown {
  host.evaluate(path)
  if ('module.exports' in held) return held['module.exports']
  return 'default' in held
    ? Object.defineProperty({ ...held }, '__esModule', { value: true })
    : held
}
