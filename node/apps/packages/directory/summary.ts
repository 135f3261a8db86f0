import { z } from 'zod'
import type { SummaryUpdate } from '../../../../agents/apps/packages/sdk/search.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import type { Catalogue } from '../catalogue/catalogue.ts'
import type { Component } from '../warehouse/component.ts'
import { oneLine } from '../warehouse/manifest.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { packageFields } from './finding.ts'
import { libraryLimits } from './limits.ts'

const hashChars = 8
const emptyHash = '0'.repeat(hashChars)
export const partCount = libraryLimits.parts + libraryLimits.teamParts
const allParts = Array.from({ length: partCount }, (_, part) => part)

/** The stamp is that of all the name's tarballs. What earlier releases stored has none. */
const entrySchema = z.object({ ...packageFields, stamp: z.string().max(16).optional() })
export type Entry = z.infer<typeof entrySchema>

const partsSchema = z.array(
  z.tuple([
    z.int().nonnegative().lt(partCount),
    z.array(entrySchema).max(libraryLimits.entriesPerPart),
  ]),
)

export const updateSchema = z.object({
  digest: z.hex().length(partCount * hashChars),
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

/** Where a name is if guests may see it, and where if not. */
export function partsOf(name: string): [open: number, team: number] {
  const { parts, teamParts } = libraryLimits
  const hash = Number.parseInt(hashOf(name).slice(0, hashChars), 16)
  return [hash % parts, parts + (hash % teamParts)]
}

/** A guest's summary has empty team parts. A notice reaches guests too, and leaves them out. */
export type Audience = 'member' | 'guest' | 'gossip'

/** A digest is the hashes of all parts in a row. An empty one stands for an empty warehouse. */
export function hashIn(digest: string, part: number): string {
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
  private readonly changed = new Set<string>()
  private hasAllChanged = true

  constructor(
    private readonly warehouse: Pick<Warehouse, 'list' | 'versions' | 'stampOf' | 'onChange'>,
    private readonly catalogue: Pick<Catalogue, 'maySee' | 'onChange'>,
  ) {
    warehouse.onChange(({ name }) => this.changed.add(name))
    catalogue.onChange(name => {
      if (name === undefined) this.hasAllChanged = true
      else this.changed.add(name)
    })
  }

  changesSince(digest: string, mostChars: number, audience: Audience): SummaryUpdate {
    if (this.hasAllChanged) for (const { name } of this.warehouse.list()) this.changed.add(name)
    for (const name of this.changed) this.reread(name)
    this.changed.clear()
    this.hasAllChanged = false
    const isTeams = (part: number): boolean => part >= libraryLimits.parts
    const sealed = this.parts.map((part, at) =>
      audience === 'guest' && isTeams(at) ? empty : seal(part),
    )
    const texts: string[] = []
    let roomChars = mostChars - '[]'.length
    for (const [part, { text, hash }] of sealed.entries()) {
      if (hash === hashIn(digest, part) || (audience === 'gossip' && isTeams(part))) continue
      const pair = `[${part},${text}]`
      if (pair.length >= roomChars) continue
      roomChars -= pair.length + 1
      texts.push(pair)
    }
    return { digest: sealed.map(({ hash }) => hash).join(''), parts: `[${texts.join(',')}]` }
  }

  private reread(name: string): void {
    const [open, team] = partsOf(name).map(at => this.parts[at]) as [Part, Part]
    for (const part of [open, team]) if (part.byName.delete(name)) part.sealed = undefined
    const stamp = this.warehouse.stampOf(name)
    const entries = this.warehouse.versions(name).map(held => ({ ...entryOf(held), stamp }))
    if (entries.length === 0) return
    const part = this.catalogue.maySee('guest', name) ? open : team
    part.byName.set(name, entries)
    part.sealed = undefined
  }
}

const empty = { text: '[]', hash: emptyHash }

function seal(part: Part): { text: string; hash: string } {
  if (part.sealed) return part.sealed
  const entries = [...part.byName.keys()].sort().flatMap(name => part.byName.get(name) ?? [])
  const text = JSON.stringify(entries.slice(0, libraryLimits.entriesPerPart))
  part.sealed = { text, hash: entries.length > 0 ? hashOf(text).slice(0, hashChars) : emptyHash }
  return part.sealed
}

function entryOf(component: Component): Entry {
  const { name, version, filesHash, addedBy, addedAt, searchOnly } = component
  const description = oneLine(component.description, libraryLimits.descriptionChars)
  return { name, version, filesHash, addedBy, addedAt, description, searchOnly }
}
