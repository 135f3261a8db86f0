import { stemPattern } from '../formats/names.ts'
import { turnLink } from '../sdk/turn-link.ts'

export type BundleExports = Record<string, unknown>
export type Agent = Record<string, unknown>
type AgentClass = new () => Agent

export function agentClass(bundleExports: BundleExports, exportName: string): AgentClass {
  const exported = Object.hasOwn(bundleExports, exportName) ? bundleExports[exportName] : undefined
  if (isAgentClass(exported)) return exported
  const what = exportName === 'default' ? 'default export' : `export "${exportName}"`
  const others = agentExports(bundleExports)
  const problem =
    exported === undefined
      ? `The agent's file has no ${what}.`
      : `The ${what} of the agent's file is not a class that extends RootAgent.`
  const declaration =
    exportName === 'default'
      ? `export default class ${others[0] ?? 'MyAgent'}`
      : `export class ${exportName}`
  const orJourney =
    exportName === 'default' ? ', or `export default async function (trip, args)`' : ''
  const choices = others.length > 0 ? ` Its agent exports are: ${others.join(', ')}.` : ''
  throw new TypeError(
    `${problem}${choices} Write \`${declaration} extends RootAgent\`${orJourney}.`,
  )
}

type Journey = (trip: unknown, args: unknown) => unknown

export function isJourney(value: unknown): value is Journey {
  if (typeof value !== 'function' || isAgentClass(value)) return false
  return !/^class\b/.test(Function.prototype.toString.call(value))
}

export function journeyOf(bundleExports: BundleExports, exportName: string): Journey {
  const exported = bundleExports[exportName]
  if (isJourney(exported)) return exported
  throw new TypeError(`The export "${exportName}" of the journey's file is not a function.`)
}

export function agentExports(bundleExports: BundleExports): string[] {
  return Object.keys(bundleExports).filter(name => isAgentClass(bundleExports[name]))
}

/** The class's name, cut to fit `stemPattern`. */
export function stemOf({ name }: { name: unknown }, unnamed = 'Agent'): string {
  if (typeof name !== 'string' || name === 'default') return unnamed
  const stem = [...name.normalize().replace(/[^\p{L}\p{N}_$-]/gu, '')].slice(0, 64).join('')
  return stemPattern.test(stem) ? stem : unnamed
}

function isAgentClass(value: unknown): value is AgentClass {
  return typeof value === 'function' && turnLink in Object(value.prototype)
}

export function hasMethod(agent: Agent, name: string): boolean {
  return name !== 'constructor' && typeof agent[name] === 'function'
}
