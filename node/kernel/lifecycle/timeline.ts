// A journey's steps as people see them. It is read from the journal, so that a step writes no more.

import { z } from 'zod'
import { headlineOf } from '../../../agents/formats/error-record.ts'
import { shortened } from '../../../agents/formats/shortened.ts'
import { journeyLimits } from '../../limits.ts'
import { type Timeline, timelineSchema, turnErrorSchema } from '../mail/reports.ts'
import type { Journals } from '../persistence/journals.ts'
import type { PendingSteps } from '../persistence/pending-steps.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import { stepEndSchema } from './backlog.ts'

export interface TimelineParts {
  journals: Journals
  pendingSteps: PendingSteps
}

type Attempt = Timeline['attempts'][number]

const recordSchema = z.object({
  now: z.number(),
  here: z.string(),
  event: stepEndSchema.optional().catch(undefined),
  notes: z.array(z.array(z.string())),
})

export function timelineOf(
  { journals, pendingSteps }: TimelineParts,
  resident: Resident,
): Timeline {
  const id = idOf(resident)
  const { timeline: most, timelineScanBytes } = journeyLimits
  const status = resident.ended ? 'cancelled' : 'running'
  const attempts = pendingSteps.all(id).map(
    ({ exportName: step, peer, attempt, startedAt }): Attempt => ({
      step,
      peer,
      attempt,
      startedAt,
      status,
    }),
  )
  let scannedBytes = 0
  for (const text of journals.newestFirst(id)) {
    if (attempts.length > most || scannedBytes > timelineScanBytes) break
    scannedBytes += text.length
    attempts.push(...attemptsIn(text).reverse())
  }
  const shown = attempts
    .slice(0, most)
    .filter(attempt => timelineSchema.shape.attempts.element.safeParse(attempt).success)
    .reverse()
    .sort((one, other) => one.startedAt - other.startedAt)
  return {
    attempts: shown,
    isCut: attempts.length > shown.length || scannedBytes > timelineScanBytes,
  }
}

function attemptsIn(text: string): Attempt[] {
  const record = read(recordSchema, text)
  if (!record) return []
  const { now, here, event, notes } = record
  const attempts = event ? [ended(event, now)] : []
  let startedAt = now
  for (const [ending = '', exportName = '', data = '', endedAt, attempt] of notes) {
    if (ending !== 'returned' && ending !== 'threw') continue
    attempts.push(
      ended(
        { exportName, peer: here, attempt: Number(attempt), startedAt, ending, data },
        Number(endedAt),
      ),
    )
    startedAt = Number(endedAt)
  }
  return attempts
}

function ended(
  end: Omit<z.infer<typeof stepEndSchema>, 'kind' | 'method'>,
  endedAt: number,
): Attempt {
  const { exportName: step, peer, attempt, startedAt, ending, data } = end
  const times = { startedAt, tookMs: Math.max(0, Math.round(endedAt - startedAt)) }
  if (ending === 'returned') return { step, peer, attempt, ...times, status: 'done' }
  const thrown = read(turnErrorSchema, data)
  const text = thrown ? headlineOf(thrown) : ''
  const most = journeyLimits.timelineErrorChars
  const error = shortened(text, most)
  return { step, peer, attempt, ...times, status: 'failed', error }
}

/** The journey's own code, or another host, may have written anything. */
export function read<Value>(schema: z.ZodType<Value>, json: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(json))
  } catch {
    return undefined
  }
}
