/** Finds CR and LF in bytes that begin with a whole character. */
export class LineEndings {
  /** Of one CR or LF. */
  readonly unitBytes: number
  private readonly isBigEndian: boolean
  // Each is looked for anew only once it has been passed, or a file without it would cost n².
  private nextReturn = -1
  private nextFeed = -1

  constructor(
    private readonly bytes: Buffer,
    encoding: string,
  ) {
    this.unitBytes = encoding.startsWith('utf-16') ? 2 : 1
    this.isBigEndian = encoding === 'utf-16be'
  }

  /** The first at or after `from`, or Infinity. `from` must never go back. */
  next(from: number): number {
    if (this.nextReturn < from) this.nextReturn = this.find(0x0d, from)
    if (this.nextFeed < from) this.nextFeed = this.find(0x0a, from)
    return Math.min(this.nextReturn, this.nextFeed)
  }

  /** For a place that `next` has just given. */
  isReturn(at: number): boolean {
    return at === this.nextReturn
  }

  private find(code: number, from: number): number {
    const { bytes, unitBytes, isBigEndian } = this
    const unit = unitBytes === 1 ? code : Buffer.from(isBigEndian ? [0, code] : [code, 0])
    let at = bytes.indexOf(unit, from)
    while (at > 0 && at % unitBytes !== 0) at = bytes.indexOf(unit, at + 1)
    return at < 0 ? Number.POSITIVE_INFINITY : at
  }
}
