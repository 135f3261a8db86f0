import { appendFile, readFile, rm, stat, statfs } from 'node:fs/promises'
import pLimit from 'p-limit'
import { z } from 'zod'
import { hashOf, hashSchema } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { bytesSchema, countSchema } from '../../../../crypto/packing.ts'
import { AreError } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import { readAt } from '../../../platform/disk-files.ts'
import { Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import { instanceSchema } from '../record/acts.ts'
import type { Header, Records } from '../record/records.ts'
import { hasPart, type Version } from '../record/run.ts'
import type { FileStore } from './file-store.ts'

export const wantedSchema = z.object({ instance: instanceSchema, hash: hashSchema })
type Wanted = z.infer<typeof wantedSchema>

export const readPiece = defineCall({
  name: 'deliverable-read',
  request: wantedSchema.extend({ offset: countSchema }),
  answer: z.object({ bytes: bytesSchema }),
})

/** Everyone with a part keeps every version, so a file is there although its author is not. */
export class Replication {
  /** How many acts an instance had when all its files were last found to be here. */
  private readonly stocked: Table<number>

  constructor(
    private readonly host: AppHost,
    private readonly records: Records,
    private readonly fileStore: FileStore,
  ) {
    this.stocked = new Table(host.store, 'workflow-stocked')
    const reads = pLimit(limits.piecesAtOnce)
    host.calls.serve(readPiece, async ({ instance, hash, offset }, from) => {
      const run = records.get(instance)
      if (!run || !hasPart(run, from) || !fileStore.has(instance, hash))
        throw new AreError('not-found', `${host.members.self.name} has no such file for you.`)
      return {
        bytes: await reads(readAt, fileStore.pathOf(instance, hash), offset, limits.pieceBytes),
      }
    })
  }

  /** The files that are lacking here, and that someone in reach may have. The newest first. */
  wanted(): Wanted[] {
    return this.unchecked()
      .filter(header => this.sourcesOf(header).length > 0)
      .flatMap(({ instance }) => this.lacking(instance).map(({ hash }) => ({ instance, hash })))
  }

  /** Notes which ended instances have all their files, so that they need not be read again. */
  takeStock(): void {
    for (const { instance, acts } of this.newlyStocked()) this.stocked.put(instance, acts)
  }

  isStockDue(): boolean {
    return this.newlyStocked().length > 0
  }

  /** Has an instance's files looked for again. Returns whether they were thought to be here. */
  recount(instance: string): boolean {
    const wasStocked = this.stocked.has(instance)
    if (wasStocked) this.stocked.delete(instance)
    return wasStocked
  }

  async fetch({ instance, hash }: Wanted, signal: AbortSignal): Promise<void> {
    const header = this.records.header(instance)
    const version = this.lacking(instance).find(it => it.hash === hash)
    if (!header || !version) return
    const part = await this.fileStore.partOf(instance, hash)
    await appendFile(part, '')
    const { bavail, bsize } = await statfs(part)
    if (bavail * bsize < version.sizeBytes + limits.spareDiskBytes)
      throw new AreError('disk', `The disk is too full for ${version.name}. Free some space.`)
    const isAuthor = (key: PublicKey): number => Number(key === version.act.by)
    for (const peer of this.sourcesOf(header).sort((a, b) => isAuthor(b) - isAuthor(a))) {
      if (!(await this.pull(peer, { instance, hash }, version.sizeBytes, part, signal))) continue
      if (hashOf(await readFile(part)) === hash) return this.fileStore.keep(instance, hash, part)
      await rm(part)
      await appendFile(part, '')
    }
    throw new AreError('unreachable', `No one in reach has ${version.name} of ${header.title}.`)
  }

  /** Goes on from what has arrived before. Resolves with whether the part has its full size. */
  private async pull(
    peer: PublicKey,
    wanted: Wanted,
    sizeBytes: number,
    part: string,
    signal: AbortSignal,
  ): Promise<boolean> {
    for (let { size: offset } = await stat(part); offset < sizeBytes; offset += limits.pieceBytes) {
      signal.throwIfAborted()
      const request = { ...wanted, offset }
      const piece = await this.host.calls.call(peer, readPiece, request).catch(() => undefined)
      if (piece?.bytes.length !== Math.min(limits.pieceBytes, sizeBytes - offset)) return false
      await appendFile(part, piece.bytes)
    }
    return true
  }

  private newlyStocked(): Header[] {
    return this.unchecked().filter(it => !it.isActive && this.lacking(it.instance).length === 0)
  }

  private unchecked(): Header[] {
    return this.records.list().filter(({ instance, acts }) => this.stocked.get(instance) !== acts)
  }

  private lacking(instance: string): Version[] {
    const run = this.records.get(instance)
    if (!run || !hasPart(run, this.host.members.self.key)) return []
    const versions = [...run.versions.values()].flat().reverse()
    return versions.filter(({ hash }) => !this.fileStore.has(instance, hash))
  }

  private sourcesOf({ people }: Header): PublicKey[] {
    const { host } = this
    return people.filter(key => key !== host.members.self.key && host.calls.canReach(key))
  }
}
