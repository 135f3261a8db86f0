import assert from 'node:assert/strict'
import { analysisOf } from '../../../../agents/apps/mining/built-in/analysis.ts'
import { answered, begin, heard } from '../../../../agents/apps/mining/built-in/stages.ts'

/** Runs a task in a network where each word finds the package of that name, and nothing composes. */
function task(text: string, changes: object = {}) {
  const examples = [{ args: [1], result: 2 }]
  const lists = { known: [], rejected: [], preferences: [] }
  const analysis = analysisOf({
    text,
    examples,
    ...lists,
    isAttended: true,
    isTraced: false,
    ...changes,
  })
  const searches: any[] = []
  const providersOf = (words = '') =>
    words
      .split(' ')
      .flatMap(word => [word, `${word}-too`])
      .map(name => ({ name, score: 0.4, functions: [] }))
  const answers: Record<string, (content: any) => unknown> = {
    knowledge: ({ phrases }) => ({
      meanings: phrases.map((phrase: string) => {
        return { phrase, providers: [], rewordings: [], synonyms: [], related: [], domains: [] }
      }),
      libraries: [{ name: 'special', functions: 99, isGeneral: false }],
      handlers: { args: [], results: [] },
    }),
    retrieval({ searches, names }) {
      const hits = searches.map(({ words }: any) => providersOf(words))
      const all = [...names, ...hits.flat().map(({ name }: any) => name)]
      return { hits, held: all.map(name => ({ name, version: '1.0.0' })), missed: [] }
    },
    behaviour: () => ({ hits: [[]], held: [], missed: [] }),
    composition(request) {
      searches.push(request)
      return { outcome: { kind: 'none', missing: [request.parts.length - 1] }, untried: [] }
    },
  }
  const run = (first: any) => {
    let move = first
    while (move.to) move = (heard as any)[move.next](analysis, answers[move.next]!(move.content))
    return move
  }
  return { analysis, searches, run }
}

describe('the course of a mining task', () => {
  it('goes from the whole to ever smaller functions, and asks the user last', () => {
    const { analysis, searches, run } = task('unzip, then ini to toml')
    assert.deepEqual(run(begin(analysis)).question, { kind: 'other-words', missing: 'ini to toml' })
    assert.deepEqual(
      analysis.rounds.map(({ stage, functions }) => [stage, ...functions]),
      [
        ['whole'],
        ['split', 'unzip', 'ini to toml'],
        ['finer', 'unzip', 'ini', 'toml'],
        ['behaviour'],
      ],
    )
    run(answered(analysis, { words: 'settings' }))
    assert.ok(searches.at(-1).parts[1].candidates.some(({ name }: any) => name === 'settings'))
    assert.deepEqual(run(answered(analysis, {})).outcome.missing, ['ini to toml'])
  })

  it('asks nothing if no one is there, and puts a liked package first', () => {
    const preferences = [
      ['slug', -1],
      ['slug-too', 1],
    ]
    const { analysis, searches, run } = task('slug', { isAttended: false, preferences })
    assert.equal(run(begin(analysis)).outcome.kind, 'none')
    assert.deepEqual(
      searches[0].parts[0].candidates.map(({ name }: any) => name),
      ['slug-too', 'slug'],
    )
  })
})
