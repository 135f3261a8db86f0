// What the packages application's index of functions says of a request's words.
import {
  type Library,
  meaningLimits,
  type Provider,
} from '../../../../agents/apps/mining/formats/domains.ts'
import { entriesOf, type Outline, type OutlineEntry } from '../../packages/functions/exported.ts'
import type { PackagesParts } from '../../packages/parts.ts'
import type { Component } from '../../packages/warehouse/component.ts'

export type Indexed = Pick<PackagesParts, 'warehouse' | 'functions'>

const libraryFunctions = 50
const general = /\b(?:utils?|utilit(?:y|ies)|functional|stdlib|helpers|toolkit)\b/i
/** A mined program passes no callbacks. */
const controlFlow = /\b(?:async|callbacks?)\b/i

/** Best first, and each by its newest version. */
export async function providersOf(
  phrase: string,
  { warehouse, functions }: Indexed,
): Promise<Provider[]> {
  const providers: Provider[] = []
  for (const { name, filesHash, score, fitting } of warehouse.index.functionMatches(phrase)) {
    const [newest] = warehouse.versions(name)
    if (newest?.filesHash !== filesHash || name.startsWith('@types/')) continue
    const entries = entriesOf(await functions.outlineOf(newest))
    const names = fitting.flatMap(place => nameOf(entries[place]) ?? [])
    providers.push({ name, score: Math.min(score, 1), functions: [...new Set(names)] })
    if (providers.length === meaningLimits.packagesPerPhrase) break
  }
  return providers
}

/** Undefined if its main module has few functions. */
export function libraryOf(
  { name, keywords }: Component,
  { exports }: Outline,
): Library | undefined {
  const { length } = exports.filter(({ kind, subpath }) => kind === 'function' && subpath === '')
  if (length < libraryFunctions || name.startsWith('@types/')) return undefined
  const isGeneral = general.test(keywords.join()) && !controlFlow.test(keywords.join())
  return { name, functions: length, isGeneral }
}

/** A default export has no name but its package's. */
function nameOf(entry: OutlineEntry | undefined): string | undefined {
  if (!entry || 'passage' in entry || entry.exported.kind === 'value') return undefined
  const name = entry.method?.name ?? entry.exported.keys.at(-1)
  return name === 'default' ? undefined : name
}
