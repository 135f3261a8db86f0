import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  equivalentClass,
  equivalentProperty,
  owlInverseOf,
  rdfsDomain,
  rdfsRange,
  rdfType,
  sameAs,
  subClassOf,
  subPropertyOf,
  symmetricProperty,
  transitiveProperty,
} from '../../../../node/apps/knowledge/graph/terms.ts'
import { allAnswers, baseOf, lines } from './scene.ts'

const rdfs = [rdfType, subClassOf, subPropertyOf, rdfsDomain, rdfsRange]
const owl = [equivalentClass, equivalentProperty, owlInverseOf, sameAs]
const traits = [symmetricProperty, transitiveProperty]
const own = [...rdfs, ...owl, ...traits]
const isText = (term: string) => term[0] === '"'

/** Rules of OWL 2 RL, applied to all pairs until nothing is new. A text may be a subject here. */
function closureOf(stated: string[][]): string[][] {
  const all = new Map(stated.map(triple => [triple.join(' '), triple]))
  const add = (...triple: string[]) => all.set(triple.join(' '), triple)
  const has = (...triple: string[]) => all.has(triple.join(' '))
  for (let size = -1; size < all.size; ) {
    size = all.size
    const known = [...all.values()] as [string, string, string][]
    for (const [a, relation, b] of known) {
      const isSame = relation === sameAs && !isText(a) && !isText(b)
      if (isSame) add(b, sameAs, a) // eq-sym
      if (has(relation, rdfType, symmetricProperty)) add(b, relation, a) // prp-symp
      for (const [both, one] of [
        [equivalentClass, subClassOf],
        [equivalentProperty, subPropertyOf],
      ] as const) {
        if (relation === both) add(a, one, b) && add(b, one, a) // scm-eqc1, scm-eqp1
        if (relation === one && has(b, one, a)) add(a, both, b) // scm-eqc2, scm-eqp2
      }
      const isTransitive =
        [subClassOf, subPropertyOf].includes(relation) || has(relation, rdfType, transitiveProperty)
      for (const [s, p, o] of known) {
        if (relation === rdfsDomain && p === a && !isText(s)) add(s, rdfType, b) // prp-dom
        if (relation === rdfsRange && p === a && !isText(o)) add(o, rdfType, b) // prp-rng
        if (relation === subPropertyOf && p === a) add(s, b, o) // prp-spo1
        if (relation === subClassOf && p === rdfType && o === a) add(s, rdfType, b) // cax-sco
        if (isTransitive && p === relation && s === b) add(a, p, o) // prp-trp, scm-sco, scm-spo
        if (relation === owlInverseOf && p === a) add(o, b, s) // prp-inv1
        if (relation === owlInverseOf && p === b) add(o, a, s) // prp-inv2
        if (isSame && s === a) add(b, p, o) // eq-rep-s
        if (isSame && p === a) add(s, b, o) // eq-rep-p
        if (isSame && o === a) add(s, p, b) // eq-rep-o, eq-trans
      }
    }
  }
  return [...all.values()]
}

/** Whether the meaning of the vocabulary itself is changed, in a way that answers leave out. */
function redefinesVocabulary(closure: string[][]): boolean {
  const isOwn = (term?: string) => own.includes(term!)
  const above = (property: string): string[] => {
    const reached = new Set([property])
    for (const term of reached) {
      for (const [s, p, o] of closure) {
        if ([subPropertyOf, owlInverseOf, sameAs].includes(p!) && s === term) reached.add(o!)
        if (p === owlInverseOf && o === term) reached.add(s!)
      }
    }
    return [...reached]
  }
  const gives = (term: string) =>
    closure.some(([s, p]) => s === term && [rdfsDomain, rdfsRange].includes(p!))
  const typings = closure.filter(([, p]) => p === rdfType)
  const declared = (type: string) =>
    typings.filter(([, , o]) => o === type).flatMap(([s]) => above(s!))
  return (
    own.some(term => above(term).filter(isOwn).length > 1) ||
    [equivalentClass, equivalentProperty].flatMap(above).some(gives) ||
    declared(transitiveProperty).some(term =>
      [rdfType, rdfsDomain, rdfsRange, owlInverseOf].includes(term),
    ) ||
    (typings.length > 0 &&
      typings.every(([s, , o]) => typings.some(it => it[0] === o && it[2] === s))) ||
    closure.some(([s, p, o]) => isOwn(p) && (isText(s!) || isText(o!)))
  )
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

describe('entailment', () => {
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

  it('follows inverse, transitive, symmetric and equivalent terms, and sameAs', async () => {
    const bases = [
      baseOf(':ann :parentOf :bob ; :marriedTo :al . :robert :parentOf :cy ; :name "Bob" .'),
      baseOf(`:parentOf rdfs:subPropertyOf :ancestorOf ; rdfs:domain :Parent .
        :ancestorOf a owl:TransitiveProperty ; owl:inverseOf :descendsFrom .
        :marriedTo a owl:SymmetricProperty ; owl:equivalentProperty :spouse .
        :Elder owl:equivalentClass :Parent . :bob owl:sameAs :robert .`),
    ]
    assert.deepEqual(await ask(bases, ':cy :descendsFrom ?x'), ['ann', 'bob', 'robert'])
    assert.deepEqual(await ask(bases, ':al :spouse ?x . ?x a :Elder'), ['ann'])
    assert.deepEqual(await ask(bases, ':ann :parentOf [ :name ?name ]'), ['"Bob"'])
    assert.deepEqual(await ask(bases, ':cy :ancestorOf ?x'), [])
  })

  it('joins nothing by a text, and makes no text a subject', async () => {
    const bases = [baseOf(':a owl:sameAs "" ; :p 1 . :b owl:sameAs "" . :p owl:inverseOf :q .')]
    assert.deepEqual(await ask(bases, ':b :p ?x'), [])
    assert.deepEqual(await ask(bases, '?x :q ?y'), [])
  })

  it('follows long chains', async () => {
    const chain = (property: string) =>
      Array.from({ length: 5000 }, (_, at) => `:n${at} ${property} :n${at + 1} .`).join('')
    const ordered = [baseOf(`:before a owl:TransitiveProperty . ${chain(':before')}`)]
    assert.equal((await ask(ordered, ':n0 :before ?x . :n0 :before :n5000')).length, 5000)
    const named = [baseOf(`:n0 :is 1 . ${chain('owl:sameAs')}`)]
    assert.equal((await ask(named, '?x :is 1')).length, 5001)
  })

  const names = ['<e:a>', '<e:b>', '<e:c>', '<e:d>', '<e:e>']
  const from = (...terms: string[]) => fc.constantFrom(...terms)
  const name = from(...names)
  const ofRdfs = [
    { weight: 6, arbitrary: fc.tuple(name, from(...rdfs), name) },
    { weight: 4, arbitrary: fc.tuple(name, name, from(...names, '"x"')) },
    fc.tuple(name, from(subPropertyOf), from(...rdfs)),
    fc.tuple(from(...rdfs), from(rdfsDomain, rdfsRange, subPropertyOf), name),
  ]
  const ofOwl = [
    { weight: 12, arbitrary: fc.tuple(name, from('<e:a>', '<e:b>'), name) },
    { weight: 6, arbitrary: fc.tuple(name, from(...owl), name) },
    {
      weight: 4,
      arbitrary: fc.tuple(from('<e:a>', '<e:b>', '<e:c>'), from(rdfType), from(...traits)),
    },
    fc.tuple(name, from(subClassOf, sameAs, rdfsRange), from(...traits)),
    fc.tuple(name, from(subPropertyOf, ...owl.slice(1)), from(...rdfs, ...owl)),
  ]
  for (const [schema, kinds] of Object.entries({ RDFS: ofRdfs, OWL: [...ofRdfs, ...ofOwl] })) {
    it(`gives just what the rules give, each answer once, whatever the schema in ${schema}`, async () => {
      const end = from(...names, '?x', '?y', '?x', '?y', '?z')
      const property = from(...names, ...rdfs, ...owl, rdfType, '?p', '?p', '?p', '?x')
      const turtle = triples => triples.map(each => `${each.join(' ')} .`).join('\n')
      const some = fc.array(fc.oneof(...kinds), { maxLength: 5 })
      const check = async (first, second, premises, patterns, [s, o]) => {
        const closure = closureOf([...first, ...second, ...premises])
        fc.pre(!redefinesVocabulary(closure))
        const triples = closure.filter(([subject]) => !isText(subject!))
        const bases = [baseOf(turtle(first)), baseOf(turtle(second))]
        const wide = [
          ['?s', '?o'],
          [s, '?o'],
          ['?s', o],
          [s, o],
        ].map(([s, o]) => [[s, '?p', o]])
        for (const asked of [patterns, ...wide]) {
          const found = await ask(bases, turtle(asked), { premises: turtle(premises) })
          assert.deepEqual(found, lines(solutionsOf(asked, triples)))
        }
      }
      const patterns = fc.array(fc.tuple(end, property, end), { minLength: 1, maxLength: 2 })
      const cases = fc.asyncProperty(some, some, some, patterns, fc.tuple(name, name), check)
      await fc.assert(cases, { seed: 11, numRuns: 120 })
    })
  }
})
