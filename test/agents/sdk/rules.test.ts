import assert from 'node:assert/strict'
import fc from 'fast-check'
import { deduce, explain, prove } from '../../../agents/sdk/index.ts'

const words = (text: string) => text.split(' ').map(word => (/^\d+$/.test(word) ? +word : word))
const rule = (when: string, conclude: string, more = {}) => ({
  when: when ? when.split(', ').map(words) : [],
  conclude: words(conclude),
  ...more,
})
const spelled = items => items.map(({ fact }) => fact.join(' ')).sort()

describe('rules', () => {
  const vehicles = {
    rules: [
      rule('num_wheels 2, motor no', 'vehicleType cycle'),
      rule('num_wheels 2, motor yes', 'vehicleType motorcycle'),
      rule('num_wheels 4, motor yes', 'vehicleType automobile'),
    ],
    facts: ['num_wheels 4', 'motor yes', 'num_doors 3', 'size medium'].map(words),
  }
  const reason = '(vehicleType automobile) by rule 3, because (num_wheels 4) and (motor yes)'

  it('deduce the automobile forward and backward, with its reason', () => {
    assert.deepEqual(deduce(vehicles).map(explain), [reason])
    const { answers, conclusions } = prove(vehicles, ['vehicleType', '?type'])
    assert.deepEqual(answers[0]?.bindings, { type: 'automobile' })
    assert.deepEqual(conclusions.map(explain), [reason])
    assert.deepEqual(prove(vehicles, ['vehicleType', 'cycle']), { answers: [], conclusions: [] })
  })

  it('end on cycles, and prove nothing from a cycle alone', () => {
    const rules = [rule('a', 'b'), rule('b', 'a')]
    assert.deepEqual(prove({ facts: [], rules }, ['a']).answers, [])
    assert.deepEqual(spelled(deduce({ facts: [['b']], rules })), ['a'])
  })

  it('follow a chain far deeper than the stack', () => {
    const rules = Array.from({ length: 10_000 }, (_, at) => rule(`step ${at}`, `step ${at + 1}`))
    const base = { facts: [['step', 0]], rules }
    assert.equal(deduce(base).length, 10_000)
    assert.equal(prove(base, ['step', 10_000]).conclusions.length, 10_000)
  })

  it('compare numbers with numbers and texts with texts', () => {
    const base = {
      facts: [words('age ann 18'), words('age bob 9'), ['age', 'cy', '40']],
      rules: [rule('age ?who ?years', 'adult ?who', { where: [['?years', '>=', 18]] })],
    }
    assert.deepEqual(spelled(deduce(base)), ['adult ann'])
    assert.deepEqual(spelled(prove(base, ['adult', '?who']).answers), ['adult ann'])
  })

  it('stop at a limit forward, where a goal backward needs little', () => {
    const base = {
      facts: Array.from({ length: 300 }, (_, at) => ['n', at]),
      rules: [rule('n ?x, n ?y', 'pair ?x ?y')],
    }
    assert.throws(() => deduce(base), /over 50000 conclusions/)
    assert.deepEqual(spelled(prove(base, ['pair', 3, 4]).conclusions), ['pair 3 4'])
  })

  it('name what is wrong with a rule or a fact', () => {
    const refused = (base, message) =>
      assert.throws(() => deduce({ facts: [], rules: [], ...base }), message)
    refused({ rules: [rule('a ?x', 'b ?y')] }, /rules\[0\] uses \?y, but nothing/)
    refused({ rules: [{ if: [], conclude: ['a'] }] }, /rules\[0\] must be \{name\?, when/)
    refused({ rules: [{ when: ['a', 1], conclude: ['a'] }] }, /rules\[0\].when\[0\] must be a list/)
    refused({ rules: [rule('a', 'b', { where: [[1, '==', 1]] })] }, /one of = != </)
    refused({ facts: [['a'], ['b', Number.NaN]] }, /facts\[1\] must be a list/)
  })

  it('agree both ways with trying every binding, and give reasons that hold', () => {
    const constants = ['p', 'q', 1]
    const tuples = atoms => fc.array(fc.constantFrom(...atoms), { minLength: 1, maxLength: 3 })
    const patterns = tuples([...constants, '?x', '?y', '?x', '?y'])
    const rules = fc
      .record({ when: fc.array(patterns, { maxLength: 3 }), conclude: patterns })
      .filter(({ when, conclude }) =>
        conclude.every(it => it[0] !== '?' || when.flat().includes(it)),
      )
    const bases = fc.record({
      facts: fc.array(tuples(constants), { maxLength: 10 }),
      rules: fc.array(rules, { minLength: 1, maxLength: 8 }),
    })
    const bindings = constants.flatMap(x => constants.map(y => ({ '?x': x, '?y': y })))
    const filled = (pattern, binding) => pattern.map(atom => binding[atom] ?? atom).join(' ')

    const check = (base, goal) => {
      const given = base.facts.map(fact => fact.join(' '))
      const steps = base.rules.flatMap(({ when, conclude }, at) =>
        bindings.map(binding => ({
          rule: `rule ${at + 1}`,
          because: when.map(pattern => filled(pattern, binding)),
          fact: filled(conclude, binding),
        })),
      )
      const all = new Set<string>(given)
      for (let size = -1; size < all.size; ) {
        size = all.size
        for (const step of steps) if (step.because.every(it => all.has(it))) all.add(step.fact)
      }
      const established = conclusions => {
        const known = new Set(given)
        for (const { rule, because, fact } of conclusions) {
          const step = { rule, because: because.map(it => it.join(' ')), fact: fact.join(' ') }
          assert.ok(steps.some(other => JSON.stringify(other) === JSON.stringify(step)))
          assert.ok(step.because.every(it => known.has(it)) && !known.has(step.fact))
          known.add(step.fact)
        }
        return known
      }
      assert.deepEqual(established(deduce(base)), all)
      const proof = prove(base, goal)
      const fitting = [...all].filter(fact => bindings.some(it => filled(goal, it) === fact))
      assert.deepEqual(spelled(proof.answers), fitting.sort())
      const proved = established(proof.conclusions)
      assert.ok(fitting.every(fact => proved.has(fact)))
    }
    fc.assert(fc.property(bases, patterns, check), { seed: 7, numRuns: 400 })
  })
})
