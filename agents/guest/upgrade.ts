// The new code's part in an upgrade. No method of the agent runs.
import { decode } from '../formats/state-codec.ts'
import type { Pending, UpgradeEvent } from '../formats/turn.ts'
import { role } from '../sdk/conversations/machine.ts'
import { ownEntry } from '../sdk/conversations/ontology.ts'
import { suppliedCallbacks } from '../sdk/conversations/supplied.ts'
import { type Agent, hasMethod } from './agent-class.ts'
import { Repertoire } from './repertoire.ts'

/** Leaves the state for the new code in `agent`. Returns whether `static upgrade` made it. */
export async function takeOver(
  agent: Agent,
  { pending, state, fromVersion }: UpgradeEvent,
): Promise<boolean> {
  const gaps = pending.flatMap(one => gapFor(agent, one) ?? [])
  if (gaps.length > 0) {
    throw new Error(
      `The new code lacks ${gaps.join('; ')}. Keep that until it is no longer waited for.`,
    )
  }
  const { upgrade, name } = agent.constructor as { upgrade?: unknown; name: string }
  if (state !== 'migrate' || typeof upgrade !== 'function') return false
  agent.state = await upgrade.call(agent.constructor, agent.state, fromVersion)
  if (agent.state !== undefined) return true
  throw new TypeError(`${name}.upgrade returned nothing. It must return the new state.`)
}

function gapFor(agent: Agent, pending: Pending): string | undefined {
  if (pending.kind === 'supplied') {
    const callback = suppliedCallbacks.get(pending.machine)?.(decode(pending.data) as never)
    return callback && missingMethod(agent, callback)
  }
  if (pending.kind !== 'conversation') return missingMethod(agent, pending)
  const machine = new Repertoire(agent).find(pending.machine)
  const open = 'an open conversation'
  if (machine?.[role] !== pending.role) return `the ${pending.role} "${pending.machine}" of ${open}`
  if (!ownEntry(machine.states, pending.state))
    return `the state "${pending.state}" of ${open} of "${pending.machine}"`
  const { onEnd } = pending
  return onEnd === undefined || hasMethod(agent, onEnd)
    ? undefined
    : `the method "${onEnd}" that ${open} ends in`
}

function missingMethod(
  agent: Agent,
  { kind, method }: { kind: string; method: string },
): string | undefined {
  return hasMethod(agent, method) ? undefined : `the method "${method}" of a pending ${kind}`
}
