import semver from 'semver'
import type {
  Holding,
  Match,
  SearchResult,
} from '../../../../agents/apps/packages/formats/search.ts'
import { compareText, idOf } from '../warehouse/component.ts'

export type Held = Match & { peer: string }

export type Copy = Pick<
  Held,
  'version' | 'filesHash' | 'peer' | 'addedBy' | 'addedAt' | 'searchOnly'
>

export interface RankingTerms {
  limit: number
  /** An audit lists each version. Otherwise a name, or one export of it, stands for all. */
  eachVersion: boolean
  /** Copies of that name that are known to be held, whether or not they fit the question. */
  copiesOf(name: string): Copy[]
}

/** Depends on each package alone, and so neither on who holds it nor on who answered first. */
export function rank(
  matches: Held[],
  { limit, eachVersion, copiesOf }: RankingTerms,
): { results: SearchResult[]; more: boolean } {
  const known = new Map<string, Copy[]>()
  const current = groups(matches, ({ name }) => name).flatMap(fitting => {
    const { name } = fitting[0]
    const standing = withoutReplaced([...fitting, ...copiesOf(name)])
    known.set(name, [...standing])
    return fitting.filter(match => standing.has(match))
  })
  const entries = groups(current.sort(bestFirst), match => entryOf(match, eachVersion))
  const results = entries
    .slice(0, limit)
    .flatMap(entry => rowsOf(entry, known.get(entry[0].name) ?? []))
  return { results, more: entries.length > limit }
}

/** Matches with the same key make one result. */
export function entryOf(match: Match, eachVersion: boolean): string {
  if (eachVersion) return idOf(match)
  const owner = match.tree === undefined ? match.name : `${idOf(match)} ${match.file}`
  return match.export === undefined ? owner : `${owner} ${match.export} ${match.method}`
}

/** A cache may still hold files that their adder has replaced. No one is offered those. */
function withoutReplaced(copies: Copy[]): Set<Copy> {
  const lineages = groups(copies, ({ version, addedBy }) => `${version} ${addedBy}`)
  return new Set(
    lineages.flatMap(lineage => {
      const last = lineage.reduce((one, other) => (other.addedAt > one.addedAt ? other : one))
      return lineage.filter(it => it.filesHash === last.filesHash || it.addedAt === last.addedAt)
    }),
  )
}

/** An entry shows its newest version in the place of its best, with a row for each set of files. */
function rowsOf(entry: [Held, ...Held[]], known: Copy[]): SearchResult[] {
  const copies = groups(entry.toSorted(newestFirst), held => `${held.version} ${held.filesHash}`)
  const newest = copies[0]?.[0].version
  const otherVersions = copies.filter(([{ version }]) => version !== newest).map(holdingOf)
  return copies
    .filter(([{ version }]) => version === newest)
    .map(copy => {
      const { peer: _peer, addedAt: _addedAt, ...match } = copy[0]
      const rivals = known.filter(
        it =>
          it.version === newest &&
          it.filesHash !== match.filesHash &&
          it.searchOnly === match.searchOnly,
      )
      const conflicts = groups(rivals.toSorted(newestFirst), it => it.filesHash).map(holdingOf)
      const row = { ...match, ...holdingOf(copy), score: entry[0].score, otherVersions }
      return conflicts.length > 0 ? { ...row, conflicts } : row
    })
}

function holdingOf(copies: [Copy, ...Copy[]]): Holding {
  const distinct = (field: 'peer' | 'addedBy'): string[] =>
    [...new Set(copies.map(copy => copy[field]))].sort()
  const { version, filesHash } = copies[0]
  return { version, filesHash, peers: distinct('peer'), addedBy: distinct('addedBy') }
}

function bestFirst(one: Held, other: Held): number {
  return (
    tierOf(one) - tierOf(other) ||
    other.score - one.score ||
    (one.doubt ?? 0) - (other.doubt ?? 0) ||
    depthOf(one) - depthOf(other) ||
    compareText(one.name, other.name) ||
    compareText(one.export ?? '', other.export ?? '') ||
    compareText(one.method ?? '', other.method ?? '') ||
    compareText(one.file ?? '', other.file ?? '') ||
    newestFirst(one, other)
  )
}

/** Whether a call is plain and uses its arguments counts for more than the words. */
function tierOf({ doubt = 0 }: Held): number {
  return Math.floor(doubt / 100)
}

function newestFirst(one: Copy, other: Copy): number {
  return semver.rcompare(one.version, other.version) || compareText(one.filesHash, other.filesHash)
}

/** A package that is that function comes before one that has it among others. */
function depthOf({ export: path = 'default' }: Held): number {
  return path === 'default' ? 0 : path.split('.').length
}

/** In the order of their first members. */
function groups<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const byKey = new Map<string, [Item, ...Item[]]>()
  for (const item of items) {
    const group = byKey.get(keyOf(item))
    if (group) group.push(item)
    else byKey.set(keyOf(item), [item])
  }
  return [...byKey.values()]
}
