import { z } from 'zod'
import type { SummaryUpdate } from '../../../../agents/apps/packages/sdk/search.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import type { Component } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { packageFields } from './finding.ts'
import { libraryLimits } from './limits.ts'

const hashChars = 8
const emptyHash = '0'.repeat(hashChars)
const allParts = Array.from({ length: libraryLimits.parts }, (_, part) => part)

const entrySchema = z.object(packageFields)
export type Entry = z.infer<typeof entrySchema>

const partsSchema = z.array(
  z.tuple([
    z.int().nonnegative().lt(libraryLimits.parts),
    z.array(entrySchema).max(libraryLimits.entriesPerPart),
  ]),
)

export const updateSchema = z.object({
  digest: z.hex().length(libraryLimits.parts * hashChars),
  parts: z.string().max(libraryLimits.updateChars).transform(parseOrKeep).pipe(partsSchema),
})
export type Update = z.infer<typeof updateSchema>

/** Text that is not JSON then fails the schema like any other wrong value. */
function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}

export function partOf(name: string): number {
  return Number.parseInt(hashOf(name).slice(0, hashChars), 16) % libraryLimits.parts
}

/** A digest is the hashes of all parts in a row. An empty one stands for an empty warehouse. */
function hashIn(digest: string, part: number): string {
  return digest.slice(part * hashChars, (part + 1) * hashChars) || emptyHash
}

export function digestAfter(digest: string, update: Update): string {
  const sent = new Set(update.parts.map(([part]) => part))
  return allParts.map(part => hashIn(sent.has(part) ? update.digest : digest, part)).join('')
}

interface Part {
  byName: Map<string, Entry[]>
  sealed?: { text: string; hash: string } | undefined
}

/** The summary of this peer's own warehouse. A change costs the work for one part. */
export class OwnSummary {
  private readonly parts: Part[] = allParts.map(() => ({ byName: new Map() }))
  private readonly changed: Set<string>

  constructor(private readonly warehouse: Pick<Warehouse, 'list' | 'versions' | 'onChange'>) {
    this.changed = new Set(warehouse.list().map(held => held.name))
    warehouse.onChange(({ name }) => this.changed.add(name))
  }

  changesSince(digest: string, mostChars: number): SummaryUpdate {
    for (const name of this.changed) this.reread(name)
    this.changed.clear()
    const sealed = this.parts.map(seal)
    const texts: string[] = []
    let roomChars = mostChars - '[]'.length
    for (const [part, { text, hash }] of sealed.entries()) {
      if (hash === hashIn(digest, part)) continue
      const pair = `[${part},${text}]`
      if (pair.length >= roomChars) continue
      roomChars -= pair.length + 1
      texts.push(pair)
    }
    return { digest: sealed.map(({ hash }) => hash).join(''), parts: `[${texts.join(',')}]` }
  }

  private reread(name: string): void {
    const part = this.parts[partOf(name)] as Part
    const entries = this.warehouse.versions(name).map(entryOf)
    if (entries.length > 0) part.byName.set(name, entries)
    else part.byName.delete(name)
    part.sealed = undefined
  }
}

function seal(part: Part): { text: string; hash: string } {
  if (part.sealed) return part.sealed
  const entries = [...part.byName.keys()].sort().flatMap(name => part.byName.get(name) ?? [])
  const text = JSON.stringify(entries.slice(0, libraryLimits.entriesPerPart))
  part.sealed = { text, hash: entries.length > 0 ? hashOf(text).slice(0, hashChars) : emptyHash }
  return part.sealed
}

function entryOf(component: Component): Entry {
  const { name, version, filesHash, addedBy, addedAt } = component
  const description = oneLine(component.description, libraryLimits.descriptionChars)
  return { name, version, filesHash, addedBy, addedAt, description }
}
