import { setImmediate } from 'node:timers/promises'
import {
  meaningLimits,
  type Survey,
  type Topic,
} from '../../../../agents/apps/mining/formats/domains.ts'
import { groupBy } from '../../../group-by.ts'
import type { Cancel } from '../../../platform/clock.ts'
import { Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import type { Component, Warehouse } from '../../packages/warehouse/warehouse.ts'
import { placeOf, stemsOf } from '../likeness.ts'
import { domainLimits } from '../limits.ts'
import { type Declaration, declarationsOf } from './declarations.ts'
import { FunctionIndex } from './function-index.ts'
import { domainsOf, type KeywordDomain } from './keywords.ts'

import { SampleIndex } from './sample-index.ts'
import { Thesaurus } from './thesaurus.ts'

interface Derived {
  samples: SampleIndex
  thesaurus: Thesaurus
  index: FunctionIndex
  domains: KeywordDomain[]
}

/** Raise it when `declarationsOf` changes, and packages are read again. */
const format = 1

/** Derives domains and functions from this peer's warehouse, when someone first asks. */
export class Surveyor {
  /** By the hash of a package's files. */
  private readonly declarations: Table<{ format: number; found: Declaration[] }>
  private derived: Promise<Derived> | undefined
  private cancelForgetting: Cancel | undefined

  constructor(
    private readonly host: AppHost,
    private readonly warehouse: Warehouse,
  ) {
    this.declarations = new Table(host.store, 'mining-declarations')
    warehouse.onChange(() => this.forget())
  }

  async survey({ phrases, traits }: Topic): Promise<Survey> {
    this.cancelForgetting?.()
    this.cancelForgetting = this.host.tasks.after(domainLimits.idleMs, () => this.forget())
    this.derived ??= this.derive()
    const { index, domains, samples, thesaurus } = await this.derived.catch(error => {
      this.forget()
      throw error
    })
    const providers = []
    for (const phrase of phrases) {
      providers.push(index.providersOf(phrase))
      await setImmediate()
    }
    const stemmed = phrases.map(stemsOf)
    const named = domains
      .map(({ stems, ...domain }) => ({
        ...domain,
        phrases: [...phrases.keys()].filter(at => placeOf(stems, stemmed[at] ?? []) >= 0),
      }))
      .filter(domain => phrases.length === 0 || domain.phrases.length > 0)
    const libraries = index.libraries.toSorted((one, other) => other.functions - one.functions)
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
    const newest = [...groupBy(this.warehouse.list(), held => held.name).values()]
      .flatMap(versions => versions.slice(0, 1))
      .sort((one, other) => Number(other.added) - Number(one.added))
      .slice(0, domainLimits.packages)
    const index = new FunctionIndex()
    const samples = new SampleIndex()
    for (const component of newest) {
      samples.add(component.name, this.warehouse.readmeOf(component))

      if (index.size < domainLimits.functions)
        await index.add(component, await this.read(component))
    }
    const held = new Set(newest.map(({ filesHash }) => filesHash))
    for await (const [hash] of this.declarations.entries()) {
      if (!held.has(hash)) this.declarations.delete(hash)
    }
    return { index, samples, domains: domainsOf(newest), thesaurus: new Thesaurus(newest) }
  }

  private async read(component: Component): Promise<Declaration[]> {
    const { warehouse, declarations } = this
    const stored = declarations.get(component.filesHash)
    if (stored?.format === format) return stored.found
    try {
      const manifest = warehouse.manifestOf(component)
      const found = await declarationsOf(warehouse.tarballPath(component), manifest)
      declarations.put(component.filesHash, { format, found })
      return found
    } catch (error) {
      this.host.log.debug({ err: error }, `The functions of ${component.name} could not be read`)
      return []
    }
  }
}
