import { randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { hashOf } from '../../../../../crypto/hash.ts'
import { AreError, messageOf } from '../../../../errors.ts'
import { groupBy } from '../../../../group-by.ts'
import { renameWhenFree } from '../../../../platform/rename.ts'
import { teamMark } from '../../catalogue/admission.ts'
import { idOf } from '../component.ts'
import type { Holding } from '../holdings.ts'
import { integrityOf } from '../inspect.ts'
import { suffixOf } from '../pack.ts'
import type { UpkeepParts } from './parts.ts'
import { type Chosen, choose, type Missing, type TreeOptions, treeOf } from './tree.ts'

export interface ExportRequest extends TreeOptions {
  /** With none, all that this peer holds. */
  packages: { name: string; range?: string | undefined }[]
  out: string
  dependencies: boolean
  from?: string | undefined
}

export interface ExportReport {
  /** Tarballs written. */
  exported: number
  /** Tarballs that the folder held already. */
  unchanged: number
  skipped: { id: string; reason: string }[]
  missing: Missing[]
}

/** Writes tarballs, byte for byte, into a folder that may hold an earlier export. */
export async function exportPackages(
  parts: UpkeepParts,
  request: ExportRequest,
): Promise<ExportReport> {
  const { exchange } = parts
  const { out, from, onProgress, signal } = request
  const report: ExportReport = { exported: 0, unchanged: 0, skipped: [], missing: [] }
  const roots = request.packages.length > 0 ? [] : await allHeld(parts, report, signal)
  for (const { name, range } of request.packages) {
    roots.push(choose(await exchange.versions(name, { from }), range))
  }
  const { packages, missing } = request.dependencies
    ? await treeOf(exchange, roots, request)
    : { packages: roots, missing: [] }

  await mkdir(out, { recursive: true }).catch(error => Promise.reject(unwritable(out, error)))
  for (const [at, chosen] of packages.entries()) {
    const id = idOf(chosen)
    if (chosen.copy.holdings.length === 0)
      report.skipped.push({ id, reason: 'No connected peer holds it.' })
    for (const holdings of tarballsOf(chosen)) {
      await skippingFaults(id, report, async () => {
        report[await write(parts, holdings, out, signal)]++
      })
    }
    onProgress?.({ doing: 'Exporting', done: at + 1, total: packages.length, id })
  }
  return { ...report, missing }
}

async function allHeld(
  { host, warehouse, exchange }: UpkeepParts,
  report: ExportReport,
  signal?: AbortSignal,
): Promise<Chosen[]> {
  if (warehouse.count() === 0) {
    const message = 'This peer holds no packages. Name the ones to export from the network.'
    throw new AreError('not-found', message)
  }
  const roots: Chosen[] = []
  for (const [name, held] of groupBy(warehouse.list(), component => component.name)) {
    signal?.throwIfAborted()
    const view = await exchange.versions(name, { from: host.members.self.name })
    for (const { version } of held) {
      await skippingFaults(idOf({ name, version }), report, () => {
        roots.push(choose(view, version))
      })
    }
  }
  return roots
}

/** A bad package is skipped; a bad disk stops the rest. */
async function skippingFaults(
  id: string,
  report: ExportReport,
  work: () => Promise<void> | void,
): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (!(error instanceof AreError) || error.code === 'disk') throw error
    report.skipped.push({ id, reason: error.message })
  }
}

/** Every original, since a lockfile may name any of them; failing that, the best repack. */
function tarballsOf({ copy }: Chosen): Holding[][] {
  const wanted = copy.holdings.filter(it => it.original || it.integrity === copy.integrity)
  return [...groupBy(wanted, holding => holding.integrity).values()]
}

async function write(
  { exchange, catalogue }: UpkeepParts,
  holdings: Holding[],
  out: string,
  signal?: AbortSignal,
): Promise<'exported' | 'unchanged'> {
  signal?.throwIfAborted()
  const best = holdings[0] as Holding
  const target = join(out, fileNameOf(best, catalogue.standingOf(best.name) === 'team'))
  if ((await integrityOf(target).catch(() => undefined)) === best.integrity) return 'unchanged'
  await exchange.lend(holdings, ({ file }) => place(file, out, target), signal)
  return 'exported'
}

/** The hash keeps names apart where a disk ignores letter case, or a character had to go. */
function fileNameOf(holding: Holding, isTeams: boolean): string {
  const stem = idOf(holding).replace(/[^\w.@-]/g, '+')
  const suffix = (isTeams ? teamMark : '') + suffixOf(holding)
  return `${stem.slice(0, 120)}-${hashOf(holding.integrity).slice(0, 10)}${suffix}`
}

/** The file appears whole or not at all, also on a stick that is pulled out. */
async function place(file: string, out: string, target: string): Promise<void> {
  const draft = join(out, `.${randomUUID()}.partial`)
  try {
    await pipeline(createReadStream(file), createWriteStream(draft, { flush: true }))
    await renameWhenFree(draft, target)
  } catch (error) {
    await rm(draft, { force: true })
    throw unwritable(out, error)
  }
}

function unwritable(out: string, error: unknown): AreError {
  return new AreError(
    'disk',
    `Cannot write into ${out} (${messageOf(error)}). Name a folder that you may write to, with enough free space.`,
  )
}
