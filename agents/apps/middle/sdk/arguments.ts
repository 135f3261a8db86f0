// Checks that run at the call, so that the error points to the author's line.
import { agentNamePattern } from '../../../formats/names.ts'

export function checkMethod(call: string, agent: object, method: string): string {
  if (method !== 'constructor' && typeof Reflect.get(agent, method) === 'function') return method
  throw new TypeError(`${call} needs the name of one of this agent's methods, but got "${method}".`)
}

export function fullNames(call: string, given?: string | readonly string[]): string[] | undefined {
  if (given === undefined) return undefined
  const names = [given].flat()
  if (names.length > 0 && names.every(name => agentNamePattern.test(name))) return names
  throw new TypeError(`${call} needs full names, such as "Broker@lab-1", but got "${names}".`)
}
