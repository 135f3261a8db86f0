import { appendFile, mkdir, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { z } from 'zod'
import { hashOf } from '../../../../crypto/hash.ts'
import { bytesSchema, countSchema } from '../../../../crypto/packing.ts'
import { AreError } from '../../../errors.ts'
import { defineCall, isSilence } from '../../../kernel/base/calls.ts'
import { readAt } from '../../../platform/disk-files.ts'
import type { AppHost } from '../../app-host.ts'
import { idOf } from './component.ts'
import type { Holding, HoldingsParts } from './holdings.ts'
import type { Contents } from './inspect.ts'
import { warehouseLimits } from './limits.ts'
import { levelOfPeer } from './trust.ts'
import { verifyTarball } from './unpack.ts'
import type { Warehouse } from './warehouse.ts'

const readPiece = defineCall({
  name: 'package-read',
  request: z.object({
    name: z.string(),
    version: z.string(),
    integrity: z.string(),
    offset: countSchema,
  }),
  answer: z.object({ bytes: bytesSchema }),
})

/** A tarball that has passed every check. */
export interface Download {
  file: string
  contents: Contents
  holding: Holding
}

/**
 * Brings tarballs here in pieces. What has arrived stays in a file named by the tarball's hash, so
 * a transfer goes on from there with another holder, at a later call, or after a restart.
 */
export class Downloads {
  private readonly slots = pLimit(warehouseLimits.downloadsAtOnce)
  /** By file, the last in the line of those who want it. */
  private readonly lines = new Map<string, Promise<unknown>>()

  private readonly host: AppHost
  private readonly warehouse: Warehouse

  constructor(
    { host, warehouse, warehouseFor }: Pick<HoldingsParts, 'host' | 'warehouse' | 'warehouseFor'>,
    private readonly folder: string,
  ) {
    this.host = host
    this.warehouse = warehouse
    const reads = pLimit(warehouseLimits.downloadsAtOnce)
    host.calls.serve(readPiece, async ({ offset, ...wanted }, from) => {
      const component = warehouseFor(levelOfPeer(host, from)).tarball(wanted)
      if (!component)
        throw new AreError('not-found', `${idOf(wanted)} has just been removed there.`)
      const length = Math.min(warehouseLimits.pieceBytes, Math.max(component.sizeBytes - offset, 0))
      const path = warehouse.tarballPath(component)
      const bytes = await reads(readAt, path, offset, length).catch(() => {
        const message = `Its tarball of ${idOf(component)} cannot be read. Add the package there again.`
        throw new AreError('disk', message)
      })
      return { bytes }
    })
  }

  /** Tries the holdings in order, and lends the first sound tarball to `use`. */
  async withTarball<T>(
    holdings: Holding[],
    use: (download: Download) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const faults: string[] = []
    for (const holding of holdings) {
      const part = this.partOf(holding)
      const isLast = holding === holdings.at(-1)
      const outcome = await this.inLine(part, async () => {
        const download = await this.bring(holding, part, isLast, signal).catch(error => {
          if (!(error instanceof AreError)) throw error
          faults.push(`From ${holding.holder.name}: ${error.message}`)
        })
        return download && { value: await use(download).finally(() => rm(part, { force: true })) }
      })
      if (outcome) return outcome.value
      await this.sweep()
    }
    throw new AreError('unreachable', faults.join('\n') || 'No connected peer holds that tarball.')
  }

  async discard(tarballs: { integrity: string }[]): Promise<void> {
    for (const part of tarballs.map(tarball => this.partOf(tarball)))
      await this.inLine(part, () => rm(part, { force: true }))
  }

  private partOf({ integrity }: { integrity: string }): string {
    return join(this.folder, `${hashOf(integrity)}.part`)
  }

  private inLine<T>(part: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.lines.get(part) ?? Promise.resolve()).then(() => this.slots(work))
    const leave = (): void => void (this.lines.get(part) === over && this.lines.delete(part))
    const over = turn.then(leave, leave)
    this.lines.set(part, over)
    return turn
  }

  private async bring(
    holding: Holding,
    part: string,
    isLast: boolean,
    signal?: AbortSignal,
  ): Promise<Download> {
    signal?.throwIfAborted()
    // The one before in line may have kept it.
    const held = this.warehouse.tarball(holding)
    const isOwn = holding.holder.key === this.host.members.self.key
    if (held && (isOwn || (await this.warehouse.isIntact(held)))) {
      const file = this.warehouse.tarballPath(held)
      return { file, holding, contents: await verifyTarball(file, holding) }
    }
    await mkdir(this.folder, { recursive: true })
    await appendFile(part, '')
    const { size } = await stat(part)
    await this.pull(holding, part, size, isLast, signal)
    try {
      return { file: part, holding, contents: await verifyTarball(part, holding) }
    } catch (error) {
      await rm(part, { force: true })
      // The fault may lie in the bytes from before, which this holder did not send.
      if (size > 0) return this.bring(holding, part, isLast, signal)
      throw error
    }
  }

  private async pull(
    { name, version, integrity, sizeBytes, holder }: Holding,
    part: string,
    start: number,
    isLast: boolean,
    signal?: AbortSignal,
  ): Promise<void> {
    const { calls, signals } = this.host
    const { pieceBytes, pieceMs, reconnectMs } = warehouseLimits
    let retries = isLast ? warehouseLimits.downloadRetries : 0
    for (let offset = start; offset < sizeBytes; ) {
      signal?.throwIfAborted()
      try {
        const request = { name, version, integrity, offset }
        const { bytes } = await calls.call(holder.key, readPiece, request, pieceMs)
        await appendFile(part, bytes.subarray(0, sizeBytes - offset))
        offset += bytes.length
        // A copy that is cut short fails its hash check.
        if (bytes.length < pieceBytes) return
      } catch (error) {
        // Only a transfer that was under way is worth a wait, or hundreds would wait in turn.
        if (!isSilence(error) || offset === start || retries-- === 0) throw error
        if (!(await signals.until('link', () => calls.canReach(holder.key), reconnectMs)))
          throw error
      }
    }
  }

  /** Keeps the newest unfinished downloads. */
  private async sweep(): Promise<void> {
    const parts: { path: string; timeMs: number }[] = []
    for (const name of await readdir(this.folder).catch(() => [])) {
      const path = join(this.folder, name)
      const stats = await stat(path).catch(() => undefined)
      if (stats) parts.push({ path, timeMs: stats.size > 0 ? stats.mtimeMs : 0 })
    }
    parts.sort((a, b) => b.timeMs - a.timeMs)
    for (const { path } of parts.slice(warehouseLimits.unfinishedDownloads)) {
      if (!this.lines.has(path)) await this.inLine(path, () => rm(path, { force: true }))
    }
  }
}
