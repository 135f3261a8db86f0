// What an upgrade does with the state, and what the new code has to take over.

import { isSupplied } from '../../../../agents/formats/conversation.ts'
import { encode } from '../../../../agents/formats/state-codec.ts'
import type { Pending, UpgradeEvent } from '../../../../agents/formats/turn.ts'
import type { Edition } from '../../../../crypto/launch.ts'
import { AreError, type ErrorCode } from '../../../errors.ts'
import type { Backlog } from '../../lifecycle/backlog.ts'
import type { Timers } from '../../lifecycle/timers.ts'
import { childIn } from '../../mail/child-ends.ts'
import type { Conversations } from '../../mail/conversations.ts'
import { isTalk } from '../../mail/waits.ts'
import { idOf, type Resident } from '../../persistence/resident.ts'
import type { Residents } from '../../persistence/residents.ts'

export interface UpgradeRulesParts {
  residents: Residents
  conversations: Conversations
  timers: Timers
  backlog: Backlog
}

export function refusal(agent: string, reason: string, code: ErrorCode = 'conflict'): AreError {
  return new AreError(code, `${agent} keeps its old code. ${reason}`)
}

/** Throws if the one edition may not follow the other. */
export function upgradeEvent(
  parts: UpgradeRulesParts,
  resident: Resident,
  { version: fromVersion = 0, upgrade: upgradeBefore }: Edition,
  { version = 0, upgrade, isJourney }: Edition,
): UpgradeEvent {
  const { name } = resident
  if (isJourney !== resident.isJourney)
    throw refusal(name, 'A class and a journey cannot replace each other. Launch the file anew.')
  if (isJourney) return { kind: 'upgrade', state: 'keep', fromVersion, pending: [] }
  if (version < fromVersion) {
    const remedy = `To go back to older code, give it \`static version = ${fromVersion + 1}\`.`
    throw refusal(name, `It has version ${fromVersion}, and the file has ${version}. ${remedy}`)
  }
  // Whoever edits `upgrade` wants it to run, and has forgotten the number.
  if (version === fromVersion && upgrade !== undefined && upgrade !== upgradeBefore) {
    const remedy = `Write \`static version = ${version + 1}\` to have it run.`
    throw refusal(name, `\`static upgrade\` has changed, but the version has not. ${remedy}`)
  }
  const state = isBlank(parts, resident) ? 'reset' : version > fromVersion ? 'migrate' : 'keep'
  return { kind: 'upgrade', state, fromVersion, pending: pendingOf(parts, resident) }
}

/** Its `start` has yet to succeed, so there is no state of the shape that `upgrade` expects. */
function isBlank({ backlog, residents }: UpgradeRulesParts, resident: Resident): boolean {
  const id = idOf(resident)
  const { urgent, setAside } = backlog.pack(id)
  const events = [...urgent, ...setAside.map(({ event }) => event)]
  if (!events.some(({ kind }) => kind === 'start')) return false
  const blank = encode({})
  return resident.counts.turns === 0 || (residents.states.get(id) ?? blank) === blank
}

/** Each once. What was set aside is not pending: its owner may discard it. */
function pendingOf(
  { timers, backlog, conversations }: UpgradeRulesParts,
  resident: Resident,
): Pending[] {
  const id = idOf(resident)
  const all = new Map<string, Pending>()
  const add = (pending: Pending): unknown => all.set(JSON.stringify(pending), pending)
  for (const { method } of timers.pack(id)) add({ kind: 'timer', method })
  for (const { reportMethod } of resident.jobs) add({ kind: 'job', method: reportMethod })
  if (resident.goal) add({ kind: 'move', method: resident.goal.method })
  for (const event of backlog.urgent.from(id)) {
    if (!('method' in event) || event.method === undefined || event.kind === 'step') continue
    const kinds = {
      arrival: 'move',
      timer: 'timer',
      job: 'job',
      child: 'child',
      message: 'ask',
    } as const
    add({ kind: kinds[event.kind], method: event.method })
  }
  for (const [waitId, wait] of conversations.table.entries(id)) {
    if (isTalk(wait)) {
      const { machine, role, state, parent, data } = wait.conversation
      const onEnd = parent === undefined ? wait.conversation.onEnd : undefined
      add({ kind: 'conversation', machine, role, state, onEnd })
      if (isSupplied(machine)) add({ kind: 'supplied', machine, data })
    } else add({ kind: childIn(waitId) === undefined ? 'ask' : 'child', method: wait.method })
  }
  return [...all.values()]
}
