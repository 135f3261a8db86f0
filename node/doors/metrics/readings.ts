// Each figure is a counter that the core keeps anyway, or costs in proportion to the work in hand.

import type { Kernel } from '../../kernel/kernel.ts'
import { second } from '../../limits.ts'
import { release } from '../../release.ts'
import type { PeerParts } from '../api/peer-parts.ts'
import { type Reading, samplesBy, single, split } from './reading.ts'

export async function readMetrics(parts: PeerParts): Promise<Reading[]> {
  const { core } = parts
  // A failed disk cannot be scanned, and that is when the rest is most wanted.
  const queues = core.store.failure ? [] : await ofQueues(core)
  const all = [
    ...ofPeer(parts),
    ...parts.apps.metrics(),
    ...ofAgents(core),
    ...queues,
    ...ofCredits(core),
    ...ofProcess(parts),
  ]
  return all.filter(({ samples }) => samples.length > 0)
}

function ofPeer({ core, mesh }: PeerParts): Reading[] {
  const others = mesh.peers()
  const connected = others.filter(peer => peer.connected).length
  return [
    single('are_info', "Always 1, with the peer's name and release as labels.", 1, {
      peer: core.members.self.name,
      version: release,
    }),
    single(
      'are_disk_failed',
      '1 once a write to the store has failed.',
      core.store.failure ? 1 : 0,
    ),
    single('are_members', 'The other members of the network.', others.length),
    single('are_members_connected', 'The other members that are connected.', connected),
    split(
      'are_incidents_total',
      'What the audit was told of: tampering, refusal, membership, upgrade, rollback, grant or use.',
      'kind',
      core.audit.counts,
    ),
  ]
}

function ofAgents({
  activity,
  residents,
  scheduler,
  transfers,
  departures,
  clock,
}: Kernel): Reading[] {
  const doubtsMs = transfers.doubtsSince().map(since => clock.date() - since)
  return [
    single('are_agents', 'Agents at this peer, built-in ones included.', residents.count),
    split('are_hops_total', 'Agents that arrived (in) or left (out).', 'direction', activity.hops),
    single(
      'are_transfers_failed_total',
      'Transfers after which the agent was still here.',
      activity.failedTransfers,
    ),
    single('are_transfers_open', 'Agents that are frozen on their way out.', transfers.openCount),
    single(
      'are_transfers_in_doubt',
      'Open transfers that only the receiver can settle. Each hop is one for a moment.',
      doubtsMs.length,
    ),
    single(
      'are_oldest_doubt_seconds',
      'The age of the oldest transfer in doubt, or 0.',
      Math.max(0, ...doubtsMs) / second,
    ),
    single(
      'are_departures_waiting',
      'Agents that wait for a link, or for room on it.',
      departures.waitingCount,
    ),
    split('are_turns_total', 'Turns that have ended: ok or failed.', 'outcome', activity.turns),
    single('are_turn_seconds_total', 'Time that turns have computed.', activity.turnMs / second),
    single('are_turns_running', 'Turns under way.', scheduler.load.running),
    single('are_turns_waiting', 'Turns that wait for a thread.', scheduler.load.waiting),
    single('are_messages_received_total', 'Messages that inboxes have taken.', activity.messages),
  ]
}

async function ofQueues({ inboxes, outboxes, backlog }: Kernel): Promise<Reading[]> {
  const [inbox, outbox, setAside] = await Promise.all([
    inboxes.totalOfAll(),
    outboxes.totalOfAll(),
    backlog.setAside.total(),
  ])
  const by = (field: 'items' | 'bytes'): Record<string, number> => ({
    inbox: inbox[field],
    outbox: outbox[field],
    set_aside: setAside[field],
  })
  return [
    split(
      'are_queue_items',
      'Unread mail (inbox), unconfirmed mail and reports (outbox), and failed events (set_aside).',
      'queue',
      by('items'),
    ),
    split(
      'are_queue_bytes',
      'The size of what waits in those queues. Both are absent once the disk has failed.',
      'queue',
      by('bytes'),
    ),
  ]
}

/** An owner goes by the name of their first peer, so there are no more series than members. */
function ofCredits({ members, credits }: Kernel): Reading[] {
  const names = new Map(
    members
      .all()
      .toReversed()
      .map(({ owner, name }) => [owner, name]),
  )
  const accounts = [...names].map(([key, owner]) => ({
    labels: { owner },
    ...credits.statement(key),
  }))
  const paying = accounts.filter(account => account.budget)
  return [
    {
      name: 'are_credits_balance',
      help: 'What an owner may still spend here. Below zero its agents wait.',
      samples: paying.map(({ labels, balance = 0 }) => ({ labels, value: balance })),
    },
    {
      name: 'are_credits_spent_total',
      help: 'What an owner has ever spent here, on each expense.',
      samples: paying.flatMap(({ labels, spent }) => samplesBy('expense', spent, labels)),
    },
    {
      name: 'are_owner_agents',
      help: "An owner's agents at this peer.",
      samples: accounts.map(({ labels, agents }) => ({ labels, value: agents })),
    },
  ]
}

/** The library's own would keep a timer running every 10 ms, even after the last scrape. */
function ofProcess({ startedAt }: PeerParts): Reading[] {
  const { user, system } = process.cpuUsage()
  const { rss, heapUsed } = process.memoryUsage()
  return [
    single('process_cpu_seconds_total', 'CPU time of all threads.', (user + system) / 1e6),
    single('process_resident_memory_bytes', 'Resident memory.', rss),
    single('process_start_time_seconds', 'When the peer started.', startedAt / second),
    single('nodejs_heap_size_used_bytes', "The main thread's JavaScript heap.", heapUsed),
  ]
}
