// `host` in a body, and `trip` in a step.
import type { TurnError } from '../../formats/turn.ts'
import { turnError } from '../turn-error.ts'

/** Before the name of a step that the API supplies. No export can have such a name by accident. */
export const suppliedPrefix = 'trip.'

const hostMembers = ['stepId', 'attempt', 'use', 'system', 'files', 'exec', 'fetch']
const tripMembers =
  'here home peers at each map go sleep ask receive send reply emit log again copy'.split(' ')

const onlyInSteps =
  'Only a step has a host. Move this into an exported function (host, input), and run it with `await trip.at(peer, step, input)`.'
const onlyInBodies =
  "Only the journey's body has a trip. Return a value from the step, and let the body decide. A step logs with console.log, and waits with setTimeout."

function forbidding(members: string[], remedy: string): object {
  const prototype = {}
  for (const member of members) {
    const get = (): never => {
      throw new TypeError(`There is no "${member}" here. ${remedy}`)
    }
    Object.defineProperty(prototype, member, { get })
  }
  return prototype
}

export const tripPrototype = forbidding(hostMembers, onlyInSteps)
export const hostPrototype = forbidding(tripMembers, onlyInBodies)

/** What was thrown, with the remedy if it is the use of a name that belongs elsewhere. */
export function explained(thrown: unknown, name: 'host' | 'trip'): TurnError {
  const error = turnError(thrown)
  const missing =
    error.name === 'ReferenceError' && /^(\w+) is not defined$/.exec(error.message)?.[1]
  const forName = name === 'host' ? onlyInSteps : onlyInBodies
  const remedy = missing === 'fetch' ? 'A step can use host.fetch.' : missing === name && forName
  return remedy ? { ...error, message: `${error.message}. ${remedy}` } : error
}
