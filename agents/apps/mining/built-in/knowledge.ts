import {
  type Domain,
  type Experience,
  type Knowledge,
  type Meaning,
  meaningLimits,
  type Provider,
  type Survey,
} from '../formats/domains.ts'

const mostRelated = 8

/** Joins what the peers' warehouses say of some phrases with this peer's own experience of them. */
export function knowledgeOf(
  phrases: string[],
  experience: Experience[],
  surveys: Survey[],
): Knowledge {
  const derived = surveys.flatMap(survey => survey.domains)
  const meanings = phrases.map((phrase, at): Meaning => {
    const { rewordings = [], synonyms = [], providers = [], domains = [] } = experience[at] ?? {}
    const named = united(derived.filter(domain => domain.phrases.includes(at)))
    return {
      phrase,
      rewordings,
      related: relatedAt(at, surveys),
      synonyms: [...new Set([...synonyms, ...named.flatMap(domain => domain.synonyms)])],
      providers: bestOf([...providers, ...surveys.flatMap(survey => survey.providers[at] ?? [])]),
      domains: [...domains, ...named],
    }
  })
  const libraries = new Map(surveys.flatMap(it => it.libraries).map(it => [it.name, it]))
  return {
    meanings,
    handlers: {
      args: bestOf(surveys.flatMap(({ handlers }) => handlers.args)),
      results: bestOf(surveys.flatMap(({ handlers }) => handlers.results)),
    },
    libraries: [...libraries.values()]
      .sort((one, other) => other.functions - one.functions)
      .slice(0, meaningLimits.libraries),
    domains: phrases.length === 0 ? united(derived).slice(0, meaningLimits.domains) : [],
  }
}

/** Each peer's closest words first. */
function relatedAt(phrase: number, surveys: Survey[]): string[] {
  const ranked = surveys
    .flatMap(({ related }) => [...(related[phrase] ?? []).entries()])
    .sort(([one], [other]) => one - other)
  return [...new Set(ranked.map(([, word]) => word))].slice(0, mostRelated)
}

/** Largest first. */
function united(domains: Domain[]): Domain[] {
  const byName = new Map<string, Domain>()
  for (const { name, packages, synonyms } of domains) {
    const earlier = byName.get(name)
    byName.set(name, {
      name,
      packages: union(earlier?.packages, packages, meaningLimits.listed),
      synonyms: union(earlier?.synonyms, synonyms, meaningLimits.listed),
    })
  }
  return [...byName.values()].sort((one, other) => other.packages.length - one.packages.length)
}

function bestOf(providers: Provider[]): Provider[] {
  const byName = new Map<string, Provider>()
  for (const { name, score, functions } of providers.sort(
    (one, other) => other.score - one.score,
  )) {
    const better = byName.get(name)
    byName.set(name, {
      name,
      score: better?.score ?? score,
      functions: union(better?.functions, functions, meaningLimits.functionsPerPackage),
    })
  }
  return [...byName.values()].slice(0, meaningLimits.packagesPerPhrase)
}

function union(first: string[] | undefined, second: string[], most: number): string[] {
  return [...new Set([...(first ?? []), ...second])].slice(0, most)
}
