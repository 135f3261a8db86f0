import rcompare from 'semver/functions/rcompare.js'
import type { Match, SearchResult } from '../../formats/search.ts'

export type Held = Match & { peers: string[] }

const byText = (one: string, other: string): number => Number(one > other) - Number(one < other)

/** Adds one peer's matches, and keeps the versions of the `limit` best names. */
export function merge(held: Held[], peer: string, matches: Match[], limit: number): Held[] {
  const byId = new Map(held.map(match => [`${match.name}@${match.version}`, match]))
  for (const match of matches) {
    const id = `${match.name}@${match.version}`
    const earlier = byId.get(id)
    const better = earlier && earlier.score >= match.score ? earlier : match
    byId.set(id, { ...better, peers: [...(earlier?.peers ?? []), peer].sort() })
  }
  const ranked = [...byId.values()].sort(
    (one, other) => other.score - one.score || byText(one.name, other.name),
  )
  const names = new Set([...new Set(ranked.map(match => match.name))].slice(0, limit))
  return ranked.filter(match => names.has(match.name))
}

/** One row for each name, placed by its best version and showing its newest. */
export function resultsOf(ranked: Held[]): SearchResult[] {
  const byName = new Map<string, Held[]>()
  for (const match of ranked) byName.set(match.name, [...(byName.get(match.name) ?? []), match])
  return [...byName.values()].flatMap(versions => {
    const score = Math.max(...versions.map(match => match.score))
    const [newest, ...older] = versions.sort((one, other) => rcompare(one.version, other.version))
    const otherVersions = older.map(({ version, peers }) => ({ version, peers }))
    return newest ? [{ ...newest, score, otherVersions }] : []
  })
}
