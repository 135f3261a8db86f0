import { abilityLimits } from '../limits.ts'

const half = abilityLimits.outputBytes / 2

/** One stream of a command. Past the limit it keeps the start and the end, where errors tend to be. */
export class Output {
  private readonly head: Buffer[] = []
  private readonly tail: Buffer[] = []
  private totalBytes = 0
  private tailBytes = 0

  add(chunk: Buffer): void {
    const room = Math.max(half - this.totalBytes, 0)
    this.totalBytes += chunk.length
    if (room > 0) this.head.push(chunk.subarray(0, room))
    if (chunk.length <= room) return
    this.tail.push(chunk.subarray(room))
    this.tailBytes += chunk.length - room
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= half)
      this.tailBytes -= this.tail.shift()?.length ?? 0
  }

  read(): { text: string; isCut: boolean } {
    const kept = Buffer.concat([...this.head, ...this.tail])
    const whole = this.cutTo(kept, half)
    // JSON takes six bytes for a control character, and both streams must fit in one result.
    const fits = Buffer.byteLength(JSON.stringify(whole.text)) <= 3 * half
    return fits ? whole : this.cutTo(kept, half / 4)
  }

  private cutTo(kept: Buffer, endBytes: number): { text: string; isCut: boolean } {
    const leftOut = this.totalBytes - 2 * endBytes
    if (leftOut <= 0) return { text: kept.toString(), isCut: false }
    const [start, end] = [kept.subarray(0, endBytes), kept.subarray(-endBytes)]
    return { text: `${start}\n[… ${leftOut} bytes were cut …]\n${end}`, isCut: true }
  }
}
