// Agents at many peers at once.

import { z } from 'zod'
import { countSchema } from '../../../../crypto/packing.ts'
import { nothing, timeoutSchema } from '../../../doors/api/input.ts'
import type { Page } from '../../../doors/api/operations/dock.ts'
import { describeAgent, launchInput, orderOf } from '../../../doors/api/operations/launch.ts'
import { type ListedAgent, rowOf } from '../../../doors/api/operations/management.ts'
import { newCodeInput, newCodeOf } from '../../../doors/api/operations/upgrade.ts'
import { shownValue } from '../../../doors/api/unsealing.ts'
import { waitUntil } from '../../../doors/api/waiting.ts'
import { AreError } from '../../../errors.ts'
import { listNamed } from '../../../kernel/management/census.ts'
import { type LaunchOrder, storeOrder } from '../../../kernel/management/launch.ts'
import { idOf } from '../../../kernel/persistence/resident.ts'
import { MiB, networkLimits } from '../../../limits.ts'
import type { Management } from '../../app-host.ts'
import type { Fleet } from '../fleet.ts'
import { operation } from '../parts.ts'
import { isOpen } from '../pending-orders.ts'
import {
  isOver,
  isUnstarted,
  launchFor,
  type Placement,
  type Progress,
  progressOf,
  untilPlaced,
} from '../placements.ts'
import { checkName, type NewCode } from '../plans.ts'
import { everywhere, everywhereIn, guestsLeftOut, peersOf } from '../targets.ts'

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
  z.enum(everywhere),
  z.array(z.string()).min(1).max(networkLimits.members),
])
const oneGroup = z.object({ group: z.string() })

export function peerRowOf(core: Management, placement: Placement): PeerRow {
  return { agent: placement.name, peer: placement.peer, ...progressOf(core, placement) }
}

const byPeer = (one: { peer: string }, other: { peer: string }): number =>
  one.peer.localeCompare(other.peer, 'en', { numeric: true })

export const runAt = operation({
  summary: 'Launch an agent for each of several peers, or in a group',
  input: launchInput.extend({ at: targetsSchema.optional(), group: z.string().optional() }),
  async run({ group, at: given, ...input }, { core, fleet }) {
    const order = await orderOf(core, input)
    const at = given ?? [core.members.self.name]
    const placements =
      group === undefined ? launchLoose(core, order, at) : fleet.groups.run(group, order, at)
    await untilPlaced(core, placements)
    const agents = placements.map(placement => ({
      ...peerRowOf(core, withEnd(core, placement)),
      isNew: placement.isNew,
    }))
    return { group, agents: agents.sort(byPeer), guestsLeftOut: guestsLeftOut(core, at) }
  },
})

/** Several agents cannot share a name, so there it stands before the process ID. */
function launchLoose(
  core: Management,
  order: LaunchOrder,
  at: z.infer<typeof targetsSchema>,
): (Placement & { isNew: boolean })[] {
  return core.store.atomically(() => {
    const peers = peersOf(core, at)
    const { name, ...stored } = storeOrder(core, order)
    if (name !== undefined) checkName('An agent', name)
    const isOne = !everywhereIn(at) && peers.length === 1
    const naming = isOne || name === undefined ? { name } : { className: name, isLongLived: true }
    return peers.map(peer => ({ ...launchFor(core, { ...stored, ...naming }, peer), isNew: true }))
  })
}

/** A quick agent may have ended while the command waited for another. */
export function withEnd({ dock }: Management, placement: Placement): Placement {
  const outcome = dock.outcomes.get(placement.name)
  if (!outcome) return placement
  const error = 'error' in outcome ? outcome.error : undefined
  return { ...placement, endedAt: dock.get(placement.name)?.endedAt, error }
}

export const groups = operation({
  summary: 'List the groups',
  input: nothing,
  run: (_, { core, fleet }) =>
    fleet.groups.names().map(group => {
      const living = fleet.groups.membersOf(group).filter(member => !isOver(core, member))
      const isBehind = (member: Placement): boolean =>
        isOpen(fleet.pendingOrders.get(idOf(member))) ||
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
  summary: "List a group's agents, and what waits for each",
  input: oneGroup,
  async run({ group }, { core, fleet }): Promise<GroupAgent[]> {
    const names = fleet.groups.membersOf(group).map(({ name }) => name)
    const listed = new Map((await listNamed(core, names)).map(one => [one.name, rowOf(core, one)]))
    const rows = fleet.groups.membersOf(group).map((member): GroupAgent => {
      const order = fleet.pendingOrders.get(idOf(member))
      return {
        ...(listed.get(member.name) ?? { state: 'ended', at: member.peer }),
        ...peerRowOf(core, member),
        pending: isOpen(order) ? order.kind : undefined,
        refusal: order?.refusal,
      }
    })
    return rows.sort(byPeer)
  },
})

export const groupEvents = operation({
  summary: "Get a page of the values that a group's agents have emitted",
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
  core: Management,
  input: z.output<typeof newCodeInput>,
): Promise<NewCode> {
  const { editions } = await describeAgent(core, {
    source: input.source,
    sourceMap: input.sourceMap,
  })
  return { ...(await newCodeOf(input)), editions }
}

export const groupUpgrade = operation({
  summary: "Give a group's agents and schedules new code",
  input: oneGroup.extend(newCodeInput.shape),
  async run({ group, ...input }, { core, fleet }) {
    fleet.groups.membersOf(group)
    const members = fleet.groups.upgrade(group, await checkedCodeOf(core, input))
    const schedules = fleet.schedules.namesIn(group)
    return { group, agents: await answersOf(core, fleet, members), schedules }
  },
})

export const groupKill = operation({
  summary: "End a group's agents, and remove its schedules",
  input: oneGroup,
  async run({ group }, { core, fleet }) {
    const schedules = fleet.schedules.namesIn(group)
    return { group, agents: await answersOf(core, fleet, fleet.groups.kill(group)), schedules }
  },
})

async function answersOf(
  core: Management,
  fleet: Fleet,
  members: Placement[],
): Promise<OrderRow[]> {
  await fleet.pendingOrders.untilAnswered(members.map(idOf))
  const rows = members.map((member): OrderRow => {
    const row = { agent: member.name, peer: member.peer }
    const order = fleet.pendingOrders.get(idOf(member))
    if (order?.refusal !== undefined) return { ...row, status: 'refused', reason: order.refusal }
    const { status, reason } = progressOf(core, member)
    const isUpgrade = order?.kind === 'upgrade'
    if (!isOpen(order)) {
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
