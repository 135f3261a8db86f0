import semver from 'semver'
import { z } from 'zod'
import { hashOf } from '../../../../crypto/hash.ts'
import { Rejection } from '../../../../crypto/rejection.ts'
import { type Signed, signedSchema } from '../../../../crypto/signed.ts'
import { AreError, messageOf } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import { idOf, type Keeping, keepingOf, keepings } from './component.ts'
import { warehouseLimits } from './limits.ts'
import { describe, type Manifest, parseManifest } from './manifest.ts'
import { openReceipt, type Receipt } from './receipt.ts'
import { type Tag, tagSchema } from './tags.ts'
import type { Warehouse } from './warehouse.ts'

const listedSchema = z.object({
  receipt: signedSchema,
  manifest: z.string(),
  keeping: z.enum(keepings),
})

type Listed = z.infer<typeof listedSchema>

const listTarballs = defineCall({
  name: 'package-tarballs',
  request: z.object({
    name: z.string(),
    /** Only this version. */
    version: z.string().optional(),
    /** Otherwise only versions older than this. */
    before: z.string().refine(semver.valid).optional(),
  }),
  answer: z.object({
    tarballs: z.array(listedSchema),
    tags: z.array(tagSchema).max(warehouseLimits.tagsPerName),
    /** The `before` of the next page. */
    next: z.string().optional(),
  }),
})

/** One tarball at one peer. All but `holder` and `keeping` rests on the adder's signature. */
export interface Holding extends Receipt {
  addedBy: string
  manifest: Manifest
  holder: Member
  keeping: Keeping
}

export interface Survey {
  holdings: Holding[]
  tags: (Tag & { setBy: string })[]
  absent: string[]
}

export function serveHoldings(host: AppHost, warehouse: Warehouse): void {
  host.calls.serve(listTarballs, ({ name, version, before }) => {
    const tags = warehouse.tagsOf(name)
    const isOlder = (it: { version: string }): boolean => !before || semver.lt(it.version, before)
    const versions =
      version === undefined ? warehouse.versions(name).filter(isOlder) : [{ name, version }]
    const tarballs: Listed[] = []
    let pageBytes = 0
    for (const held of versions) {
      for (const component of warehouse.tarballs(held)) {
        const receipt = warehouse.receiptOf(component).signed
        const manifest = warehouse.manifestTextOf(component)
        tarballs.push({ receipt, manifest, keeping: keepingOf(component) })
        pageBytes += Buffer.byteLength(manifest) + receipt.bytes.length
      }
      if (pageBytes >= warehouseLimits.pageBytes) return { tarballs, tags, next: held.version }
    }
    return { tarballs, tags }
  })
}

/** Asks every member, this one included. */
export async function survey(host: AppHost, name: string, version?: string): Promise<Survey> {
  const members = host.members.all()
  const parts = await Promise.all(members.map(holder => ask(host, holder, name, version)))
  return {
    holdings: parts.flatMap(part => part.holdings),
    tags: parts.flatMap(part => part.tags),
    absent: parts.flatMap(part => part.absent),
  }
}

/** No peer can have this name, so no reservation lets in what a stranger signed. */
export function adderOf(host: AppHost, receipt: Receipt): string {
  return host.members.ever(receipt.adder)?.name ?? '(unknown peer)'
}

/** Returns undefined for a false receipt, and notes in the audit who showed it. */
export function checkedReceipt(host: AppHost, holder: Member, signed: Signed): Receipt | undefined {
  return audited(host, holder, () => openReceipt(signed))
}

async function ask(host: AppHost, holder: Member, name: string, version?: string): Promise<Survey> {
  const found: Survey = { holdings: [], tags: [], absent: [] }
  let before: string | undefined
  for (let pages = 0; pages < warehouseLimits.pagesPerName; pages++) {
    const page = await host.calls.attempt(holder.key, listTarballs, { name, version, before })
    if (!page) return { holdings: [], tags: [], absent: [holder.name] }
    for (const listed of page.tarballs) {
      const holding = audited(host, holder, () => holdingOf(host, holder, listed))
      if (holding?.name === name && holding.version === (version ?? holding.version))
        found.holdings.push(holding)
    }
    found.tags = page.tags.map(tag => ({ ...tag, setBy: holder.name }))
    before = page.next
    if (before === undefined) break
  }
  return found
}

function holdingOf(host: AppHost, holder: Member, listed: Listed): Holding {
  const receipt = openReceipt(listed.receipt)
  const manifest = parseManifest(Buffer.from(listed.manifest))
  const isSigned = hashOf(listed.manifest) === receipt.manifestHash
  if (!isSigned || idOf(describe(manifest)) !== idOf(receipt))
    throw new Rejection('The package.json is not the one that was signed.')
  return {
    ...receipt,
    addedBy: adderOf(host, receipt),
    manifest: { ...manifest, name: receipt.name, version: receipt.version },
    holder,
    keeping: listed.keeping,
  }
}

function audited<T>(host: AppHost, holder: Member, check: () => T): T | undefined {
  try {
    return check()
  } catch (error) {
    if (!(error instanceof Rejection || error instanceof AreError)) throw error
    const reason = `Ignored a package. ${messageOf(error)}`
    host.audit.record({ kind: 'tampering', peer: holder.name, reason })
    return undefined
  }
}
