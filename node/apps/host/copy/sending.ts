import { AreError } from '../../../errors.ts'
import type { FrameStream } from '../../../network/transport/frame-stream.ts'
import { namesOf, type Opened, sizeOf } from '../files/confinement.ts'
import { copyLimits } from './limits.ts'
import { blockFrame, type Held, hear, tell } from './messages.ts'
import { hashOfPrefix } from './prefix-hash.ts'
import { about, type Source } from './sides.ts'
import { listTree, openIn } from './tree.ts'

/** The source's end of a copy. */
export class Sender {
  private readonly unwritten: Buffer[] = []
  /** New memory for each block would cost page faults and full collections. */
  private readonly spare: Buffer[] = []

  constructor(
    private readonly source: Source,
    private readonly stream: FrameStream,
  ) {}

  async run(): Promise<void> {
    const { source, stream } = this
    const { entries, totals } = await listTree(source, stream.ended)
    tell(stream, { kind: 'tree', totals })
    for (let at = 0; at < entries.length; at += copyLimits.pageEntries) {
      const page = entries.slice(at, at + copyLimits.pageEntries)
      tell(stream, { kind: 'page', entries: page })
      await this.awaitWrites(0)
      const { files } = await hear(stream, 'held')
      for (const [index, { path, sizeBytes }] of page.entries()) {
        if (sizeBytes === undefined) continue
        const names = [...source.names, ...namesOf(path)]
        const file = await openIn(source, names)
        await about(source, names, () => this.sendFile(file, names, files[index]))
        await source.share.release(file.handle)
      }
    }
    tell(stream, { kind: 'done' })
  }

  private async sendFile(file: Opened, names: string[], held?: Held): Promise<void> {
    const { source, stream } = this
    const { handle, stats } = file
    const sizeBytes = sizeOf(file)
    const hashNow = async (): Promise<string> =>
      (await hashOfPrefix(source, handle, sizeBytes, stream.ended)).digest('hex')
    if (held?.hash !== undefined && held.hash === (await hashNow()))
      return tell(stream, { kind: 'same' })

    let offset = held && held.partialBytes <= sizeBytes ? held.partialBytes : 0
    tell(stream, { kind: 'file', offset, sizeBytes, mode: Number(stats.mode) })
    const hash = await hashOfPrefix(source, handle, offset, stream.ended)
    while (offset < sizeBytes) {
      await this.awaitWrites(copyLimits.windowBlocks - 1)
      stream.ended.throwIfAborted()
      const frame = this.spare.pop() ?? blockFrame()
      const length = Math.min(copyLimits.blockBytes, sizeBytes - offset)
      const { bytesRead } = await source.queued(() => handle.read(frame, 1, length, offset))
      if (bytesRead === 0) throw changed(names)
      hash.update(frame.subarray(1, 1 + bytesRead))
      stream.send(frame.subarray(0, 1 + bytesRead))
      this.unwritten.push(frame)
      offset += bytesRead
    }
    // A log that has grown is copied as it was. A file that was rewritten may have been read torn.
    const digest = hash.digest('hex')
    const isTouched = (await handle.stat({ bigint: true })).ctimeNs !== stats.ctimeNs
    if (isTouched && digest !== (await hashNow())) throw changed(names)
    tell(stream, { kind: 'hash', hash: digest })
  }

  private async awaitWrites(mostBlocks: number): Promise<void> {
    while (this.unwritten.length > mostBlocks) {
      await hear(this.stream, 'written')
      this.spare.push(...this.unwritten.splice(0, 1))
    }
  }
}

function changed(names: string[]): AreError {
  const message = `${JSON.stringify(names.join('/'))} changed while it was copied. Copy it when nothing writes to it.`
  return new AreError('conflict', message)
}
