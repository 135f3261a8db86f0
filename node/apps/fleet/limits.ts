import { hour, minute, second } from '../../limits.ts'

export const fleetLimits = {
  schedules: 1000,
  groups: 1000,
  cronChars: 256,
  /** Of one schedule, for one peer: those that have not ended, and those that are remembered. */
  runsAtOnce: 100,
  keptRuns: 10,
  /** So a schedule notices within 30 s that the machine has slept, or that its clock has jumped. */
  clockChecksPerSweep: 20,
  /** A run that is this late already waits a little longer, for the network to come up. */
  overdue: { afterMs: minute, pauseMs: 15 * second },
  /** A clock that goes back by more than this is taken to have been wrong. */
  clockCorrectionMs: 3 * hour,
  /** The pause before a connected peer is asked again. It doubles each time. */
  retry: { firstMs: 500, longestMs: 10 * minute },
  /** How long a command waits to hear from the connected peers. */
  answerMs: 10 * second,
  reasonChars: 1000,
}
