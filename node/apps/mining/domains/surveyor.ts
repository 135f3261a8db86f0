import { setImmediate } from 'node:timers/promises'
import {
  type Library,
  meaningLimits,
  type Survey,
  type Topic,
} from '../../../../agents/apps/mining/formats/domains.ts'
import { groupBy } from '../../../group-by.ts'
import type { Cancel } from '../../../platform/clock.ts'
import type { AppHost } from '../../app-host.ts'
import { placeOf, stemsOf } from '../likeness.ts'
import { domainLimits } from '../limits.ts'
import { domainsOf, type KeywordDomain } from './keywords.ts'
import { type Indexed, libraryOf, providersOf } from './providers.ts'
import { SampleIndex } from './sample-index.ts'
import { Thesaurus } from './thesaurus.ts'

interface Derived {
  samples: SampleIndex
  thesaurus: Thesaurus
  /** Largest first. */
  libraries: Library[]
  domains: KeywordDomain[]
}

/** Derives domains and functions from this peer's warehouse, when someone first asks. */
export class Surveyor {
  private derived: Promise<Derived> | undefined
  private cancelForgetting: Cancel | undefined

  constructor(
    private readonly host: AppHost,
    private readonly packages: Indexed,
  ) {
    packages.warehouse.onChange(() => this.forget())
  }

  async survey({ phrases, traits }: Topic): Promise<Survey> {
    this.cancelForgetting?.()
    this.cancelForgetting = this.host.tasks.after(domainLimits.idleMs, () => this.forget())
    this.derived ??= this.derive()
    const { libraries, domains, samples, thesaurus } = await this.derived.catch(error => {
      this.forget()
      throw error
    })
    const providers = []
    for (const phrase of phrases) {
      providers.push(await providersOf(phrase, this.packages))
      await setImmediate()
    }
    const stemmed = phrases.map(stemsOf)
    const named = domains
      .map(({ stems, ...domain }) => ({
        ...domain,
        phrases: [...phrases.keys()].filter(at => placeOf(stems, stemmed[at] ?? []) >= 0),
      }))
      .filter(domain => phrases.length === 0 || domain.phrases.length > 0)
    return {
      handlers: {
        args: samples.providersOf(traits.args),
        results: samples.providersOf(traits.results),
      },
      related: phrases.map(phrase => thesaurus.relatedTo(phrase)),
      providers,
      domains: named.slice(0, meaningLimits.domains),
      libraries: libraries.slice(0, meaningLimits.libraries),
    }
  }

  private forget(): void {
    this.derived = undefined
  }

  private async derive(): Promise<Derived> {
    const { warehouse, functions } = this.packages
    const newest = [...groupBy(warehouse.list(), held => held.name).values()]
      .flatMap(versions => versions.slice(0, 1))
      .sort((one, other) => Number(other.added) - Number(one.added))
      .slice(0, domainLimits.packages)
    const samples = new SampleIndex()
    const libraries: Library[] = []
    for (const component of newest) {
      samples.add(component.name, warehouse.readmeOf(component))
      // This also has a package indexed now, if the index has not come to it yet.
      const library = libraryOf(component, await functions.outlineOf(component))
      if (library) libraries.push(library)
      await setImmediate()
    }
    libraries.sort((one, other) => other.functions - one.functions)
    return { libraries, samples, domains: domainsOf(newest), thesaurus: new Thesaurus(newest) }
  }
}
