import { day, hour, minute, second } from '../../limits.ts'

export const fleetLimits = {
  /** How long `--when-back` waits for a peer. Its row is then the error `unreachable`. */
  whenBackMs: 21 * day,
  /** At one peer. A further one is refused. */
  schedules: 1000,
  /** At one peer. One that has ended is forgotten, or else the new one is refused. */
  groups: 1000,
  /** A longer expression is refused. */
  cronChars: 256,
  /** Of one schedule, for one peer, that have not ended. A further run is skipped. */
  runsAtOnce: 100,
  /** Of those that have ended. The oldest is forgotten. */
  keptRuns: 10,
  /** So a schedule notices within 30 s that the machine has slept, or that its clock has jumped. */
  clockChecksPerSweep: 20,
  /** A run that is this late already waits a little longer, for the network to come up. */
  overdue: { afterMs: minute, pauseMs: 15 * second },
  /** A clock that goes back by more than this is taken to have been wrong. */
  clockCorrectionMs: 3 * hour,
  /** The pause before a connected peer is asked again. It doubles each time. */
  retry: { firstMs: 500, longestMs: 10 * minute },
  /**
   * How long a command waits to hear from the connected peers. They are then shown as `waiting`,
   * and the order stands.
   */
  answerMs: 10 * second,
  reasonChars: 1000,
}
