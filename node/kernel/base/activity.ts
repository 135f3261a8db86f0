/** What this peer has done since it started. Plain numbers, so that counting costs nothing. */
export class Activity {
  readonly hops = { in: 0, out: 0 }
  /** Transfers after which the agent was still here. */
  failedTransfers = 0
  readonly turns = { ok: 0, failed: 0 }
  /** The time that turns have kept a sandbox busy. */
  turnMs = 0
  /** The messages that inboxes here have taken. */
  messages = 0
}
