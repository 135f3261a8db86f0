import { KiB } from '../../limits.ts'

/** Less than this crosses even a line of 100 kbit/s within the shortest wait for an answer. */
const smallBytes = 16 * KiB
/** A backlog that clears sooner has delayed no answer much. */
const briefMs = 250

/**
 * Whether a link's frames are held up by the line. Bytes that were handed to the system may sit in
 * its buffers for many seconds, so only the receiver can tell that they have arrived.
 */
export class Backlog {
  private sentBytes = 0
  private acknowledgedBytes = 0
  private receivedBytes = 0
  private reportedBytes = 0
  /** Received, but not yet a whole frame. */
  private partialBytes = 0
  private since: number | undefined
  private endedAt = -Infinity

  /** `report` tells the other side how much has been received in all. */
  constructor(
    private readonly report: (receivedBytes: number) => void,
    private readonly now: () => number = () => performance.now(),
  ) {}

  /** How long ago the last backlog ended, in either direction. Zero while one lasts. */
  get clearForMs(): number {
    return this.since === undefined ? this.now() - this.endedAt : 0
  }

  sent(bytes: number): void {
    this.sentBytes += bytes
    this.update()
  }

  acknowledged(totalBytes: number): void {
    this.acknowledgedBytes = totalBytes
    this.update()
  }

  /** A chunk has arrived, and has completed frames of `framedBytes`. */
  received(bytes: number, framedBytes: number): void {
    this.receivedBytes += bytes
    this.partialBytes += bytes - framedBytes
    this.update()
    if (this.receivedBytes - this.reportedBytes < smallBytes / 2) return
    this.reportedBytes = this.receivedBytes
    this.report(this.receivedBytes)
  }

  private update(): void {
    if (this.partialBytes > 0 || this.sentBytes - this.acknowledgedBytes > smallBytes) {
      this.since ??= this.now()
    } else if (this.since !== undefined) {
      const now = this.now()
      if (now - this.since > briefMs) this.endedAt = now
      this.since = undefined
    }
  }
}
