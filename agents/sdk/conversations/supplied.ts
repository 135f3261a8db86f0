// The machines of the API's own functions, which an agent need not list. Applications add theirs.
import { type Initiator, type Machine, type Respondent, role } from './machine.ts'

/** The method of the agent that an open conversation will call, and what a user calls that wait. */
type Callback = (data: never) => { kind: string; method: string }

export const suppliedMachines = new Map<string, unknown>()
export const suppliedCallbacks = new Map<string, Callback>()
/** A message in one of these may start a conversation with any agent. */
export const suppliedProtocols = new Set<string | undefined>()

/** Open conversations are stored under the name, so it must never change. */
export function supplied<Made extends Initiator<unknown> | Respondent<unknown>>(
  name: `are:${string}`,
  machine: Made,
  callback?: Callback,
): Made {
  suppliedMachines.set(name, machine)
  if (callback) suppliedCallbacks.set(name, callback)
  const { protocol, [role]: side } = machine as unknown as Machine
  if (side === 'respondent' && protocol !== undefined) suppliedProtocols.add(protocol)
  return machine
}
