import { meaningLimits, type Provider } from '../../../../agents/apps/mining/formats/domains.ts'
import { traitsOf } from '../../../../agents/apps/mining/formats/traits.ts'
import { domainLimits } from '../limits.ts'

const quoted = /'([^'\n]{1,120})'|"([^"\n]{1,120})"/g

/** Finds packages by the texts that their READMEs quote: one that shows `1KB` may read `20kb`. */
export class SampleIndex {
  private readonly packagesByTrait = new Map<string, string[]>()

  add(name: string, readme: string): void {
    const samples = [...readme.matchAll(quoted)].map(([, one, other]) => one ?? other ?? '')
    const traits = [...new Set(samples.flatMap(traitsOf))]
    for (const trait of traits.slice(0, domainLimits.traitsPerPackage)) {
      const names = this.packagesByTrait.get(trait) ?? []
      this.packagesByTrait.set(trait, names)
      names.push(name)
    }
  }

  providersOf(traits: string[]): Provider[] {
    const scores = new Map<string, number>()
    for (const trait of traits) {
      const names = this.packagesByTrait.get(trait) ?? []
      const worth = 1 / Math.sqrt(names.length) / traits.length
      for (const name of names) scores.set(name, (scores.get(name) ?? 0) + worth)
    }
    return [...scores]
      .sort(([, one], [, other]) => other - one)
      .slice(0, meaningLimits.packagesPerPhrase)
      .map(([name, score]) => ({ name, score: Math.min(score, 1), functions: [] }))
  }
}
