import { Rejection } from '../../../../crypto/rejection.ts'
import { AreError, hasCode } from '../../../errors.ts'
import { type FrameStream, lengthOf } from '../../../network/transport/frame-stream.ts'
import { FileError } from '../file-error.ts'
import { namesOf, type Opened, sizeOf } from '../files/confinement.ts'
import { type Entry, syncFolder } from '../files/writing.ts'
import { copyLimits } from './limits.ts'
import {
  type Copied,
  type CopyProgress,
  type Held,
  hear,
  hearBlock,
  type Listed,
  type MessageOf,
  type Pull,
  tell,
} from './messages.ts'
import { PartialFile, partialBytesOf } from './partial-file.ts'
import { hashOfPrefix } from './prefix-hash.ts'
import { about, type Target } from './sides.ts'

/** The target's end of a copy. It takes nothing that the source says on trust. */
export class Receiver {
  private readonly progress = { files: 0, bytes: 0, totalFiles: 0, totalBytes: 0, keptBytes: 0 }
  private toldAt = -Infinity
  /** A folder's files come together, so it is opened and flushed once for them all. */
  private current: { path: string; folder: Opened; isChanged: boolean } | undefined

  constructor(
    private readonly target: Target,
    private readonly stream: FrameStream,
    private readonly onProgress: (progress: CopyProgress) => void,
  ) {}

  async run(pull: Pull): Promise<Copied> {
    const { target, stream, progress } = this
    const top = await about(target, target.names, () => this.topOf(pull))
    const namesFor = ({ path, sizeBytes }: Listed): string[] => {
      const isTop = namesOf(path).length === 0
      if (isTop ? pull.isFolder === (sizeBytes === undefined) : pull.isFolder)
        return [...top, ...namesOf(path)]
      throw new Rejection('The source of a copy is not what was offered.')
    }
    tell(stream, { kind: 'pull', ticket: pull.ticket })
    const { files: totalFiles, bytes: totalBytes, skipped } = (await hear(stream, 'tree')).totals
    Object.assign(progress, { totalFiles, totalBytes })
    for (;;) {
      const next = await hear(stream, 'page', 'done')
      if (next.kind === 'done') break
      const page = next.entries.map(entry => ({ ...entry, names: namesFor(entry) }))
      const files: Held[] = []
      for (const { names, sizeBytes } of page)
        files.push(await about(target, names, () => this.survey(names, sizeBytes)))
      tell(stream, { kind: 'held', files })
      for (const { names, sizeBytes } of page) {
        if (sizeBytes === undefined) continue
        const start = await hear(stream, 'file', 'same')
        if (start.kind === 'same') this.advance(sizeBytes, 'kept')
        else await about(target, names, () => this.receiveFile(names, start))
        progress.files++
      }
    }
    await about(target, top, () => this.leaveFolder())
    this.onProgress({ ...progress })
    return { files: progress.files, bytes: progress.bytes, ...(skipped && { skipped }) }
  }

  /** Where a folder goes depends on spelling alone, or a second try would nest it in the first. */
  private async topOf({ name, isFolder, isInside }: Pull): Promise<string[]> {
    const { names, share } = this.target
    const isInFolder =
      isInside ||
      (!isFolder && (await share.confinement.peek(names, ({ stats }) => stats.isDirectory())))
    return isInFolder ? [...names, ...namesOf(name)] : names
  }

  /** Makes a folder, or says what there is of a file. */
  private async survey(names: string[], sizeBytes: number | undefined): Promise<Held> {
    const { share, signal } = this.target
    signal.throwIfAborted()
    if (sizeBytes === undefined) {
      await this.enter(names)
      return { partialBytes: 0 }
    }
    const entry = await this.entryOf(names)
    const partialBytes = await partialBytesOf(entry)
    if (partialBytes > 0 || !entry.stats || sizeOf({ stats: entry.stats }) !== sizeBytes)
      return { partialBytes }
    const hash = await share.confinement.peek(names, ({ handle }) =>
      hashOfPrefix(this.target, handle, sizeBytes, signal),
    )
    return { partialBytes, hash: hash?.digest('hex') }
  }

  private async receiveFile(names: string[], start: MessageOf<'file'>): Promise<void> {
    const { target, stream } = this
    const { signal, queued } = target
    const { offset, sizeBytes, mode } = start
    const file = await PartialFile.open(
      await this.entryOf(names),
      offset,
      mode,
      target.share.partials,
    )
    let discards = false
    try {
      const hash = await hashOfPrefix(target, file.handle, offset, signal)
      this.advance(offset, 'kept')
      for (let left = sizeBytes - offset; left > 0; ) {
        const block = await hearBlock(stream, left)
        signal.throwIfAborted()
        const writing = queued(() => file.append(block))
        for (const piece of block) hash.update(piece)
        await writing
        tell(stream, { kind: 'written' })
        left -= lengthOf(block)
        this.advance(lengthOf(block))
      }
      discards = (await hear(stream, 'hash')).hash !== hash.digest('hex')
      if (discards) throw mismatch(names, offset)
      await queued(() => file.finish(signal))
      if (this.current) this.current.isChanged = true
    } catch (error) {
      // Only a break or a cancellation leaves something to go on from.
      const cause = signal.aborted ? signal.reason : error
      discards ||= !hasCode(cause, 'unreachable') && Object(cause).name !== 'AbortError'
      throw error
    } finally {
      await file.close({ discards })
    }
  }

  private async entryOf(names: string[]): Promise<Entry> {
    const entry = await this.target.share.entryIn(await this.enter(names.slice(0, -1)), names)
    if (!entry.stats?.isDirectory()) return entry
    throw new FileError('EISDIR', `${JSON.stringify(names.join('/'))} is a folder at the target.`)
  }

  private async enter(names: string[]): Promise<Opened> {
    const path = names.join('/')
    if (this.current?.path === path) return this.current.folder
    await this.leaveFolder()
    const folder = await this.target.queued(() => this.target.share.folderAt(names, true))
    if (!folder) throw new FileError('ENOENT', `${JSON.stringify(path)} was removed meanwhile.`)
    this.current = { path, folder, isChanged: false }
    return folder
  }

  private async leaveFolder(): Promise<void> {
    const { current } = this
    this.current = undefined
    if (current?.isChanged) await syncFolder(current.folder)
    if (current) await this.target.share.confinement.release(current.folder.handle)
  }

  private advance(bytes: number, kept?: 'kept'): void {
    this.progress.bytes += bytes
    if (kept) this.progress.keptBytes += bytes
    if (performance.now() - this.toldAt < copyLimits.progressMs) return
    this.toldAt = performance.now()
    this.onProgress({ ...this.progress })
  }
}

/** What was kept from before may be of an older source. That counts as a break, and is tried anew. */
function mismatch(names: string[], keptBytes: number): AreError {
  const message = `${JSON.stringify(names.join('/'))} arrived with the wrong hash, and was thrown away.`
  return new AreError(keptBytes > 0 ? 'unreachable' : 'conflict', message)
}
