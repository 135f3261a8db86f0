// Agents at many peers at once.

import { z } from 'zod'
import { countSchema } from '../../../../crypto/packing.ts'
import { nothing, operation, timeoutSchema } from '../../../doors/api/operation.ts'
import type { Page } from '../../../doors/api/operations/dock.ts'
import { describeAgent, launchInput, orderOf } from '../../../doors/api/operations/launch.ts'
import { type ListedAgent, rowOf } from '../../../doors/api/operations/management.ts'
import { newCodeInput, newCodeOf } from '../../../doors/api/operations/upgrade.ts'
import { shownValue } from '../../../doors/api/unsealing.ts'
import { waitUntil } from '../../../doors/api/waiting.ts'
import { AreError } from '../../../errors.ts'
import type { Kernel } from '../../../kernel/kernel.ts'
import { type LaunchOrder, storeOrder } from '../../../kernel/management/birth.ts'
import { listNamed } from '../../../kernel/management/census.ts'
import { idOf } from '../../../kernel/persistence/resident.ts'
import { MiB, networkLimits } from '../../../limits.ts'
import { isOpen } from '../errands.ts'
import type { Fleet } from '../fleet.ts'
import { checkName, type NewCode, peersOf } from '../plans.ts'
import {
  isOver,
  isUnstarted,
  type Posting,
  type Progress,
  post,
  progressOf,
  untilPosted,
} from '../postings.ts'

/** An agent, and the peer that it was launched for. */
export interface PeerRow<Status = Progress['status']> {
  agent: string
  peer: string
  status: Status
  reason?: string
}

export type OrderRow = PeerRow<'done' | 'waiting' | 'refused' | 'lost'>

export type GroupAgent = ListedAgent &
  PeerRow & {
    /** An order that has yet to reach it. */
    pending?: 'upgrade' | 'kill'
    /** Why it did not take the group's last order. */
    refusal?: string
  }

export const targetsSchema = z.union([
  z.literal('all'),
  z.array(z.string()).min(1).max(networkLimits.members),
])
const oneGroup = z.object({ group: z.string() })

export function peerRowOf(core: Kernel, posting: Posting): PeerRow {
  return { agent: posting.name, peer: posting.peer, ...progressOf(core, posting) }
}

const byPeer = (one: { peer: string }, other: { peer: string }): number =>
  one.peer.localeCompare(other.peer, 'en', { numeric: true })

export const runAt = operation({
  input: launchInput.extend({ at: targetsSchema.optional(), group: z.string().optional() }),
  async run({ group, at: given, ...input }, { core, fleet }) {
    const order = await orderOf(core, input)
    const at = given ?? [core.members.self.name]
    const postings =
      group === undefined ? launchLoose(core, order, at) : fleet.groups.run(group, order, at)
    await untilPosted(core, postings)
    const agents = postings.map(posting => ({
      ...peerRowOf(core, withEnd(core, posting)),
      isNew: posting.isNew,
    }))
    return { group, agents: agents.sort(byPeer) }
  },
})

/** Several agents cannot share a name, so there it stands before the process ID. */
function launchLoose(
  core: Kernel,
  order: LaunchOrder,
  at: z.infer<typeof targetsSchema>,
): (Posting & { isNew: boolean })[] {
  return core.store.atomically(() => {
    const peers = peersOf(core, at)
    const { name, ...stored } = storeOrder(core, order)
    if (name !== undefined) checkName('An agent', name)
    const isOne = at !== 'all' && peers.length === 1
    const naming = isOne || name === undefined ? { name } : { className: name, isLongLived: true }
    return peers.map(peer => ({ ...post(core, { ...stored, ...naming }, peer), isNew: true }))
  })
}

/** A quick agent may have ended while the command waited for another. */
export function withEnd({ dock }: Kernel, posting: Posting): Posting {
  const outcome = dock.outcomes.get(posting.name)
  if (!outcome) return posting
  const error = 'error' in outcome ? outcome.error : undefined
  return { ...posting, endedAt: dock.get(posting.name)?.endedAt, error }
}

export const groups = operation({
  input: nothing,
  run: (_, { core, fleet }) =>
    fleet.groups.names().map(group => {
      const living = fleet.groups.membersOf(group).filter(member => !isOver(core, member))
      const isBehind = (member: Posting): boolean =>
        isOpen(fleet.errands.get(idOf(member))) ||
        ['waiting', 'refused'].includes(progressOf(core, member).status)
      return {
        group,
        everywhere: fleet.groups.isEverywhere(group),
        schedules: fleet.schedules.namesIn(group),
        agents: living.length,
        waitingFor: [...new Set(living.filter(isBehind).map(({ peer }) => peer))].sort(),
      }
    }),
})

export const groupAgents = operation({
  input: oneGroup,
  async run({ group }, { core, fleet }): Promise<GroupAgent[]> {
    const names = fleet.groups.membersOf(group).map(({ name }) => name)
    const listed = new Map((await listNamed(core, names)).map(one => [one.name, rowOf(core, one)]))
    const rows = fleet.groups.membersOf(group).map((member): GroupAgent => {
      const errand = fleet.errands.get(idOf(member))
      return {
        ...(listed.get(member.name) ?? { state: 'ended', at: member.peer }),
        ...peerRowOf(core, member),
        pending: isOpen(errand) ? errand.kind : undefined,
        refusal: errand?.refusal,
      }
    })
    return rows.sort(byPeer)
  },
})

export const groupEvents = operation({
  input: oneGroup.extend({
    after: countSchema.optional(),
    /** Waits until there is something to return, or the group has no agent or schedule left. */
    wait: z.boolean().default(false),
    timeoutMs: timeoutSchema.optional(),
  }),
  async run({ group, after, wait, timeoutMs }, context) {
    const { groups } = context.fleet
    groups.membersOf(group)
    const hasNews = (): boolean =>
      (groups.events.lastId(group) ?? 0) > (after ?? 0) || groups.isIdle(group)
    if (wait) await waitUntil(context, `group:${group}`, hasNews, timeoutMs)
    const [firstId = 1, lastId = 0] = [groups.events.firstId(group), groups.events.lastId(group)]
    if (after !== undefined && after > lastId) {
      const message = `The group ${group} has no event ${after}; its last is ${lastId}. If it was made anew, start without --after.`
      throw new AreError('not-found', message)
    }
    if (after !== undefined && firstId > after + 1) {
      const message = `Events ${after + 1} to ${firstId - 1} of the group ${group} are no longer kept. Go on with --after ${firstId - 1}.`
      throw new AreError('not-found', message)
    }
    const page: Page<{ id: number; agent: string; peer: string; value: unknown }> = {
      items: [],
      ended: groups.isIdle(group),
    }
    for (const { id, agent, peer, value } of groups.events.page(group, after ?? 0, MiB))
      page.items.push({ id, agent, peer, value: await shownValue(value, context.sealing) })
    return page
  },
})

/** Code that is kept for later is loaded now, while someone is there to read the error. */
export async function checkedCodeOf(
  core: Kernel,
  input: z.output<typeof newCodeInput>,
): Promise<NewCode> {
  const { editions } = await describeAgent(core, {
    source: input.source,
    sourceMap: input.sourceMap,
  })
  return { ...(await newCodeOf(input)), editions }
}

export const groupUpgrade = operation({
  input: oneGroup.extend(newCodeInput.shape),
  async run({ group, ...input }, { core, fleet }) {
    fleet.groups.membersOf(group)
    const members = fleet.groups.upgrade(group, await checkedCodeOf(core, input))
    const schedules = fleet.schedules.namesIn(group)
    return { group, agents: await answersOf(core, fleet, members), schedules }
  },
})

export const groupKill = operation({
  input: oneGroup,
  async run({ group }, { core, fleet }) {
    const schedules = fleet.schedules.namesIn(group)
    return { group, agents: await answersOf(core, fleet, fleet.groups.kill(group)), schedules }
  },
})

async function answersOf(core: Kernel, fleet: Fleet, members: Posting[]): Promise<OrderRow[]> {
  await fleet.errands.untilAnswered(members.map(idOf))
  const rows = members.map((member): OrderRow => {
    const row = { agent: member.name, peer: member.peer }
    const errand = fleet.errands.get(idOf(member))
    if (errand?.refusal !== undefined) return { ...row, status: 'refused', reason: errand.refusal }
    const { status, reason } = progressOf(core, member)
    const isUpgrade = errand?.kind === 'upgrade'
    if (!isOpen(errand)) {
      if (!isUpgrade || !isUnstarted(core, member)) return { ...row, status: 'done' }
      return { ...row, status: 'waiting', reason: `It will start with the new code. ${reason}` }
    }
    if (status === 'lost') return { ...row, status, reason }
    const host = core.positions.get(member.name)?.peer ?? member.peerKey
    const trouble = core.calls.canReach(host) ? 'has not answered yet' : 'is not connected'
    const isHere = host === core.members.self.key
    return {
      ...row,
      status: 'waiting',
      reason: (isHere && reason) || `${core.nameOf(host)} ${trouble}.`,
    }
  })
  return rows.sort(byPeer)
}
