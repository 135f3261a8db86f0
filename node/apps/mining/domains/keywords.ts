// Domains, as the packages' own keywords give them.
import { type Domain, meaningLimits } from '../../../../agents/apps/mining/formats/domains.ts'
import type { PackageInfo } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { stemsOf } from '../likeness.ts'
import { domainLimits } from '../limits.ts'
import { isVague } from './thesaurus.ts'

export interface KeywordDomain extends Domain {
  stems: string[]
}

interface Keyword {
  name: string
  stems: string[]
  packages: Set<string>
}

/** Of the packages with either of two keywords, the share with both that makes them synonyms. */
const togetherShare = 0.75

/** Largest first. */
export function domainsOf(packages: PackageInfo[]): KeywordDomain[] {
  const byStems = new Map<string, Keyword>()
  const byPackage = new Map<string, Keyword[]>()
  for (const { name, keywords } of packages) {
    const own = keywords.flatMap(text => {
      const stems = stemsOf(text)
      if (text.length > meaningLimits.termChars || stems.every(isVague)) return []
      const key = stems.join(' ')
      const keyword = byStems.get(key) ?? { name: text.toLowerCase(), stems, packages: new Set() }
      byStems.set(key, keyword)
      keyword.packages.add(name)
      return keyword
    })
    byPackage.set(name, own)
  }

  function synonymsOf(keyword: Keyword): string[] {
    const shared = new Map<Keyword, number>()
    for (const name of keyword.packages) {
      for (const other of new Set(byPackage.get(name)))
        shared.set(other, (shared.get(other) ?? 0) + 1)
    }
    shared.delete(keyword)
    return [...shared]
      .filter(
        ([other, both]) =>
          both / (keyword.packages.size + other.packages.size - both) >= togetherShare,
      )
      .map(([other]) => other.name)
  }

  return [...byStems.values()]
    .filter(keyword => keyword.packages.size >= domainLimits.packagesPerDomain)
    .sort((one, other) => other.packages.size - one.packages.size)
    .map(keyword => ({
      name: keyword.name,
      stems: keyword.stems,
      packages: [...keyword.packages].slice(0, meaningLimits.listed),
      synonyms: synonymsOf(keyword).slice(0, meaningLimits.listed),
    }))
}
