// The host's side of a checkpoint. `dock/checkpoints.ts` keeps it at the agent's home.
import { chunksOf } from '../../../crypto/bundle.ts'
import { pack } from '../../../crypto/packing.ts'
import type { Kernel } from '../kernel.ts'
import type { CheckpointLabel } from '../mail/reports.ts'
import type { AgentId } from '../persistence/resident.ts'
import { reportOf } from './backlog.ts'
import { encodeSnapshot, takeSnapshot } from './snapshot.ts'

export function sendCheckpoint(
  core: Kernel,
  id: AgentId,
  cause: CheckpointLabel['cause'],
  mark?: Pick<CheckpointLabel, 'beforeUpgrade'>,
): void {
  const { residents, clock, members, reporter } = core
  const takenAt = clock.now()
  const { epoch, hop, counts, jobs } = residents.patch(id, { checkpointedAt: takenAt })
  const snapshot = takeSnapshot(core, id)
  // Reports that are still queued reach the home before this copy does.
  const routes = snapshot.outbox.routes.filter(route => !route.letters[0]?.report)
  // Jobs stay at their peer, so an agent that starts from this copy must not wait for them.
  const error = 'The job was lost, because the agent was recovered from a checkpoint.'
  const urgent = [...snapshot.backlog.urgent, ...jobs.map(job => reportOf(job, { error }))]
  const outbox = { ...snapshot.outbox, routes }
  const copy = pack({
    launch: residents.launches.require(id),
    snapshot: encodeSnapshot({ ...snapshot, outbox, backlog: { ...snapshot.backlog, urgent } }),
  })
  const label = {
    ...mark,
    cause,
    epoch,
    hop,
    turns: counts.turns,
    takenAt,
    peer: members.self.name,
  }
  const parts = chunksOf(copy)
  for (const [part, bytes] of parts.entries()) {
    reporter.report(id, { kind: 'checkpoint', label, part, parts: parts.length, bytes })
  }
}
