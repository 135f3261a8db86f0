import { z } from 'zod'
import { compositionLimits } from '../../../../agents/apps/mining/formats/composition.ts'
import {
  type Domain,
  type Knowledge,
  meaningLimits,
  type Topic,
} from '../../../../agents/apps/mining/formats/domains.ts'
import { miningLimits } from '../../../../agents/apps/mining/formats/mining.ts'
import { AreError } from '../../../errors.ts'
import { consult } from '../../consulting.ts'
import { isPackageName } from '../../packages/warehouse/manifest.ts'
import { domainLimits } from '../limits.ts'
import { type Context, operation } from '../parts.ts'

const typed = z.string().transform(text => text.replace(/\s+/g, ' ').trim())

export const domains = operation({
  summary: 'List the domains of mining',
  input: z.object({ words: typed.pipe(z.string().max(compositionLimits.requestChars)).optional() }),
  async run({ words }, context) {
    const { glossary } = context.mining
    const content: Topic = { phrases: words ? [words] : [], traits: { args: [], results: [] } }
    const question = { performative: 'query-ref', content }
    const answer = await consult(context, keeperOf(context), question, 2 * miningLimits.surveyMs)
    const { meanings, domains } = answer as Knowledge
    const [meaning] = meanings
    if (meaning) {
      const { providers, related } = meaning
      const synonyms = [...new Set([...meaning.synonyms, ...related])]
      return { domains: meaning.domains, synonyms, functions: providers }
    }
    const lacking = glossary.learnt().filter(lesson => lesson.providers.length === 0)
    return { domains, taught: glossary.taught(), missing: lacking.map(lesson => lesson.words) }
  },
})

export const teach = operation({
  summary: 'Teach mining a word',
  input: z.object({
    term: typed,
    synonyms: z.array(typed).default([]),
    packages: z.array(typed).default([]),
  }),
  async run({ term: name, synonyms, packages }, context): Promise<Domain> {
    const { glossary } = context.mining
    for (const words of [name, ...synonyms]) checkWords(words)
    const odd = packages.find(given => !isPackageName(given))
    if (odd !== undefined)
      throw new AreError(
        'invalid',
        `${JSON.stringify(odd)} is not a package's name. Leave out the version.`,
      )
    if (synonyms.length + packages.length === 0)
      throw new AreError(
        'invalid',
        'Say what the term means, with --means WORDS or --package NAME.',
      )
    const known = glossary.term(name)
    if (!known && glossary.taught().length >= domainLimits.terms) {
      const message = `This peer has been taught ${domainLimits.terms} terms. Drop some with \`are unteach\`.`
      throw new AreError('conflict', message)
    }
    const term = {
      name: known?.name ?? name,
      synonyms: [...new Set([...(known?.synonyms ?? []), ...synonyms])],
      packages: [...new Set([...(known?.packages ?? []), ...packages])],
    }
    if (Math.max(term.synonyms.length, term.packages.length) > meaningLimits.listed) {
      const message = `A term has at most ${meaningLimits.listed} synonyms and as many packages.`
      throw new AreError('invalid', message)
    }
    await consult(context, keeperOf(context), { performative: 'request', content: term })
    return term
  },
})

export const unteach = operation({
  summary: 'Take a taught word back',
  input: z.object({ term: typed }),
  async run({ term: name }, context): Promise<{ term: string }> {
    if (!context.mining.glossary.knows(name)) {
      const message = `This peer has not learnt ${JSON.stringify(name)}. \`are domains\` lists its terms.`
      throw new AreError('not-found', message)
    }
    const content: Domain = { name, synonyms: [], packages: [] }
    await consult(context, keeperOf(context), { performative: 'request', content })
    return { term: name }
  },
})

function checkWords(words: string): void {
  if (/[\p{L}\p{N}]/u.test(words) && words.length <= meaningLimits.termChars) return
  const message = `A term or synonym is a word or a few, of at most ${meaningLimits.termChars} characters.`
  throw new AreError('invalid', message)
}

function keeperOf({ host }: Context<never>): string {
  return `DKAgent@${host.members.self.name}`
}
