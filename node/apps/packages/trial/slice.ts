import type { TrialReport } from '../../../../agents/apps/packages/sdk/trial.ts'
import { trialLimits } from './limits.ts'
import type { Verdict } from './messages.ts'
import type { Step } from './remaining.ts'

/** Tries packages from the front, one for each thread, until the time is up or the report full. */
export async function slice(
  steps: Step[],
  tryPackage: (step: Step) => Promise<Verdict>,
  isFirst = false,
): Promise<TrialReport> {
  const startedAt = performance.now()
  let hasHit = false
  const verdicts: Verdict[] = []
  let taken = 0
  let rows = 0
  let chars = 0

  // A larger report might not fit into the mail that passes it on.
  const isFull = (): boolean => rows >= trialLimits.reportRows || chars >= trialLimits.reportChars
  const allowedMs = (): number =>
    isFirst && hasHit ? trialLimits.firstSliceMs : trialLimits.sliceMs
  const isOver = (): boolean =>
    taken > 0 && (isFull() || performance.now() - startedAt >= allowedMs())

  async function work(): Promise<void> {
    while (taken < steps.length && !isOver()) {
      const at = taken++
      const verdict = await tryPackage(steps[at] as Step)
      verdicts[at] = verdict
      hasHit ||= verdict.hits.length > 0
      rows += verdict.hits.length + Number(verdict.reason !== undefined)
      for (const { call } of verdict.hits) chars += call.length
    }
  }
  await Promise.all(Array.from({ length: trialLimits.threads }, work))

  const untried = verdicts.flatMap(({ reason }, at) => {
    const { name, version } = steps[at] as Step
    return reason === undefined ? [] : { name, version, reason }
  })
  const report = {
    hits: verdicts.flatMap(({ hits }) => hits),
    tried: taken - untried.length,
    untried,
  }
  return taken < steps.length ? { ...report, cursor: (steps[taken - 1] as Step).cursor } : report
}
