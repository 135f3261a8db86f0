// The host's side of a checkpoint. `dock/checkpoints.ts` keeps it at the agent's home.
import { chunksOf } from '../../../crypto/bundle.ts'
import { pack } from '../../../crypto/packing.ts'
import type { Members } from '../../network/membership/members.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Reporter } from '../mail/reporter.ts'
import type { CheckpointLabel } from '../mail/reports.ts'
import type { AgentId } from '../persistence/resident.ts'
import { reportOf } from './backlog.ts'
import { encodeSnapshot, type SnapshotParts, takeSnapshot } from './snapshot.ts'

export interface CheckpointingParts extends SnapshotParts {
  clock: PeerClock
  members: Members
  reporter: Reporter
}

export function sendCheckpoint(
  parts: CheckpointingParts,
  id: AgentId,
  cause: CheckpointLabel['cause'],
  mark?: Pick<CheckpointLabel, 'beforeUpgrade'>,
): void {
  const { residents, clock, members, reporter } = parts
  const reading = clock.read()
  const { epoch, hop, counts, jobs } = residents.require(id)
  const copied = { at: reading.now, turns: counts.turns }
  // The latest copy replaces the one before, so it is no point to go back to.
  residents.patch(id, cause === 'latest' ? { copied } : { copied, checkpointedAt: reading.now })
  const snapshot = takeSnapshot(parts, id)
  // Reports that are still queued reach the home before this copy does.
  const routes = snapshot.outbox.routes.filter(route => !route.letters[0]?.report)
  // Jobs stay at their peer, so an agent that starts from this copy must not wait for them.
  const error = 'The job was lost, because the agent was recovered from a checkpoint.'
  const urgent = [...snapshot.backlog.urgent, ...jobs.map(job => reportOf(job, { error }))]
  const outbox = { ...snapshot.outbox, routes }
  const journey = snapshot.journey && {
    ...snapshot.journey,
    // Consent may be given after this copy is taken.
    steps: snapshot.journey.steps.map(step => ({
      ...step,
      consent: step.consent ?? ('unknown' as const),
    })),
  }
  const copy = pack({
    launch: residents.launches.require(id),
    snapshot: encodeSnapshot({
      ...snapshot,
      outbox,
      backlog: { ...snapshot.backlog, urgent },
      ...(journey && { journey }),
    }),
  })
  const label = {
    ...mark,
    cause,
    epoch,
    hop,
    turns: counts.turns,
    takenAt: reading.date,
    clock: reading,
    peer: members.self.name,
  }
  const chunks = chunksOf(copy)
  for (const [part, bytes] of chunks.entries()) {
    reporter.report(id, { kind: 'checkpoint', label, part, parts: chunks.length, bytes })
  }
}
