import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  rdfsDomain,
  rdfsRange,
  rdfType,
  subClassOf,
  subPropertyOf,
} from '../../../../node/apps/knowledge/graph/terms.ts'
import { allAnswers, baseOf, lines } from './scene.ts'

const vocabulary = [rdfType, subClassOf, subPropertyOf, rdfsDomain, rdfsRange]

/** The rules rdfs2, 3, 5, 7, 9 and 11 of RDF Semantics, applied to all pairs until nothing is new. */
function closureOf(stated: string[][]): string[][] {
  const all = new Map(stated.map(triple => [triple.join(' '), triple]))
  const add = (...triple: string[]) => triple[0]![0] !== '"' && all.set(triple.join(' '), triple)
  for (let size = -1; size < all.size; ) {
    size = all.size
    for (const [a, relation, b] of all.values() as any) {
      for (const [s, p, o] of all.values() as any) {
        if (relation === rdfsDomain && p === a) add(s, rdfType, b)
        if (relation === rdfsRange && p === a) add(o, rdfType, b)
        if (relation === subPropertyOf && p === a) add(s, b, o)
        if (relation === subClassOf && p === rdfType && o === a) add(s, rdfType, b)
        if ([subClassOf, subPropertyOf].includes(relation) && p === relation && s === b)
          add(a, p, o)
      }
    }
  }
  return [...all.values()]
}

function solutionsOf([pattern, ...rest]: string[][], triples: string[][], known = {}): object[] {
  if (!pattern) return [known]
  return triples.flatMap(triple => {
    const next = { ...known }
    const fits = pattern.every((term, at) => {
      if (term[0] === '?') next[term] ??= triple[at]
      return (next[term] ?? term) === triple[at]
    })
    return fits ? solutionsOf(rest, triples, next) : []
  })
}

describe('RDFS entailment', () => {
  const ask = async (bases, pattern, more = {}) =>
    lines(await allAnswers(bases, { pattern, ...more }))

  it('follows subclasses, subproperties, domains and ranges across bases and premises', async () => {
    const bases = [
      baseOf(':ann :mothers :bob . :bob :age 7 .'),
      baseOf(`:mothers rdfs:subPropertyOf :parentOf . :Parent rdfs:subClassOf :Person .
        :parentOf rdfs:domain :Parent ; rdfs:range :Person . :age rdfs:range :Number .`),
    ]
    assert.deepEqual(await ask(bases, '?x :parentOf ?y'), ['ann bob'])
    assert.deepEqual(await ask(bases, '?x a ?type'), ['ann Parent', 'ann Person', 'bob Person'])
    const premises = ':Person rdfs:subClassOf :Mortal'
    assert.deepEqual(await ask(bases, '?x a :Mortal', { premises }), ['ann', 'bob'])
    assert.deepEqual(await ask(bases.slice(0, 1), '?x a ?type'), [])
  })

  it('gives just what the rules give, each answer once, whatever the schema', async () => {
    const names = ['<e:a>', '<e:b>', '<e:c>', '<e:d>']
    const from = (...terms: string[]) => fc.constantFrom(...terms)
    const triple = fc.oneof(
      { weight: 6, arbitrary: fc.tuple(from(...names), from(...vocabulary), from(...names)) },
      { weight: 4, arbitrary: fc.tuple(from(...names), from(...names), from(...names, '"x"')) },
      fc.tuple(from(...names), from(subPropertyOf), from(...vocabulary)),
      fc.tuple(from(...vocabulary), from(rdfsDomain, rdfsRange, subPropertyOf), from(...names)),
    )
    const end = from(...names, '?x', '?y', '?x', '?y', '?z')
    const pattern = fc.tuple(end, from(...names, ...vocabulary, rdfType, '?p', '?p', '?x'), end)
    const turtle = triples => triples.map(each => `${each.join(' ')} .`).join('\n')
    const some = fc.array(triple, { maxLength: 5 })
    const check = async (first, second, premises, patterns) => {
      const closure = closureOf([...first, ...second, ...premises])
      const isOwn = term => vocabulary.includes(term)
      // Neither is supported: one of RDFS's own properties below another, or a text as a class.
      fc.pre(!closure.some(([s, p, o]) => p === subPropertyOf && isOwn(s) && isOwn(o)))
      fc.pre(!closure.some(([, p, o]) => isOwn(p) && o === '"x"'))
      const bases = [baseOf(turtle(first)), baseOf(turtle(second))]
      for (const asked of [patterns, [['?s', '?p', '?o']]]) {
        const found = await ask(bases, turtle(asked), { premises: turtle(premises) })
        assert.deepEqual(found, lines(solutionsOf(asked, closure)))
      }
    }
    const patterns = fc.array(pattern, { minLength: 1, maxLength: 2 })
    await fc.assert(fc.asyncProperty(some, some, some, patterns, check), { seed: 11, numRuns: 150 })
  })
})
