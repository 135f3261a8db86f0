import {
  type Domain,
  type Experience,
  type Lesson,
  meaningLimits,
} from '../../../../agents/apps/mining/formats/domains.ts'
import { Maps } from '../../../platform/store/maps.ts'
import type { AppHost } from '../../app-host.ts'
import { wordsOf } from '../../packages/warehouse/terms.ts'
import { likenessTo, placeOf, stemsOf } from '../likeness.ts'
import { domainLimits } from '../limits.ts'

const all = 'all'
const leastLikeness = 0.66
const taughtScore = 1
const learntScore = 0.8

const keyOf = (words: string): string => stemsOf(words).join(' ')

/** The knowledge that no warehouse holds: what the user has taught, and what tasks have shown. */
export class Glossary {
  private readonly terms: Maps<Domain & { format: 1 }>
  private readonly lessons: Maps<Lesson & { format: 1 }>

  constructor(private readonly host: AppHost) {
    this.terms = new Maps(host.store, 'mining-term')
    this.lessons = new Maps(host.store, 'mining-lesson')
  }

  term(name: string): Domain | undefined {
    const stored = this.terms.get(all, keyOf(name))
    return stored && withoutFormat(stored)
  }

  knows(words: string): boolean {
    return [this.terms, this.lessons].some(map => map.get(all, keyOf(words)))
  }

  taught(): Domain[] {
    return this.terms.entries(all).map(([, term]) => withoutFormat(term))
  }

  learnt(): Lesson[] {
    return this.lessons.entries(all).map(([, lesson]) => withoutFormat(lesson))
  }

  /** Replaces the term. With neither synonyms nor packages it is forgotten, and so is its lesson. */
  teach(term: Domain): void {
    const key = keyOf(term.name)
    if (term.synonyms.length + term.packages.length > 0) {
      this.terms.put(all, key, { ...term, format: 1 })
      return
    }
    this.terms.delete(all, key)
    this.lessons.delete(all, key)
  }

  learn(lesson: Lesson): void {
    const earlier = this.lessons.get(all, keyOf(lesson.words))
    // One task with a mistyped example must not undo what worked.
    if (lesson.providers.length === 0 && earlier?.providers.length) return
    this.lessons.put(all, keyOf(lesson.words), { ...lesson, format: 1 }, this.host.clock.now())
    if (this.lessons.size(all) > domainLimits.lessons)
      this.lessons.delete(all, this.lessons.first(all)?.key ?? '')
  }

  experienceOf(phrases: string[]): Experience[] {
    const terms = this.taught().map(term => ({ term, run: stemsOf(term.name) }))
    const lessons = this.learnt().map(lesson => ({ lesson, likenessOf: likenessTo(lesson.words) }))
    return phrases.map(phrase => {
      const words = wordsOf(phrase)
      const stems = stemsOf(phrase)
      const named = terms
        .map(({ term, run }) => ({ term, at: placeOf(run, stems), length: run.length }))
        .filter(({ at }) => at >= 0)
      const rewordings = named.flatMap(({ term, at, length }) =>
        term.synonyms.map(synonym => words.toSpliced(at, length, synonym).join(' ')),
      )
      const taught = named.flatMap(({ term }) => term.packages)
      const learnt = lessons
        .filter(({ likenessOf }) => likenessOf(phrase) >= leastLikeness)
        .flatMap(({ lesson }) => lesson.providers)
      const providers = [
        ...taught.map(name => ({ name, score: taughtScore, functions: [] })),
        ...learnt.map(provider => ({ ...provider, score: learntScore })),
      ]
      return {
        rewordings: rewordings.slice(0, meaningLimits.listed),
        synonyms: named.flatMap(({ term }) => term.synonyms).slice(0, meaningLimits.listed),
        providers: providers.slice(0, meaningLimits.packagesPerPhrase),
        domains: named.map(({ term }) => term).filter(term => term.packages.length > 0),
      }
    })
  }
}

function withoutFormat<Stored>({ format: _, ...record }: Stored & { format: 1 }): Stored {
  return record as Stored
}
