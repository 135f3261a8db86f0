import assert from 'node:assert/strict'
import fc from 'fast-check'
import {
  answerersOf,
  awaitedOf,
  readyTasks,
  unheardOf,
} from '../../../../node/apps/workflow/record/run.ts'
import { keyOf, Ledger } from './ledger.ts'

const source = `P be process. P have { draft, check, sign }. { draft, check, sign } be task.
  draft provide model. draft have (role be author). { ann, eve } be author.
  check require model. check have { role be checker, approval be any }. { tom, jon } be checker.
  check precede sign. sign require model. sign have { role be signer, approval be all }.
  { tom, eve } be signer.`

function drafted(options?: { rules?: 2 }) {
  const ledger = Ledger.start(source, options)
  ledger.answer('ann', 'draft')
  return ledger
}

const receipt = { kind: 'receipt', items: [] }

describe('an approval that one of several holders may give', () => {
  it('loses to a rejection that was given apart, whatever the hashes and chains', () => {
    for (let padding = 0; padding < 6; padding++) {
      const [toms, jons] = [drafted(), drafted()]
      for (let n = 0; n < padding; n++) jons.sign('jon', receipt)
      const [approval, rejection] = [toms.answer('tom', 'check'), jons.reject('jon', 'check')]
      toms.answer('eve', 'sign')
      toms.answer('tom', 'sign')
      assert.equal(toms.run.status, 'complete')
      toms.merge(jons)
      assert.match(toms.faultOf(approval), /a rejection wins|in round 2/)
      assert.equal(toms.faultOf(rejection), 'none')
      assert.deepEqual(toms.tasks, ['draft ready 2', 'check wait 2', 'sign wait'])
    }
  })

  it('is not final until the other holders, and then the starter, have heard of it', () => {
    const [ledger, jons] = [drafted(), drafted()]
    const approval = ledger.answer('tom', 'check')
    ledger.sign('ann', receipt)
    assert.deepEqual(unheardOf(ledger.run), [keyOf('jon')])
    const rejection = jons.reject('jon', 'check')
    assert.equal(ledger.fork().merge(jons).faultOf(rejection), 'none')
    ledger.sign('jon', receipt)
    assert.equal(ledger.isFinal(approval), false)
    ledger.sign('ann', receipt)
    assert.equal(ledger.isFinal(approval), true)
    assert.match(ledger.merge(jons).faultOf(rejection), /already complete/)
  })

  it('is final once the starter stops waiting, or takes the role from who is away', () => {
    for (const deed of [
      { kind: 'witness' },
      { kind: 'assign', role: 'checker', people: [keyOf('tom')] },
    ]) {
      const [ledger, jons] = [drafted(), drafted()]
      const approval = ledger.answer('tom', 'check')
      jons.reject('jon', 'check')
      ledger.sign('ann', deed)
      assert.equal(ledger.isFinal(approval), true)
      assert.equal(ledger.merge(jons).isFinal(approval), true)
    }
  })

  it('keeps the outcome that 0.2.0 gave it, while later answers get the present rules', () => {
    const [toms, jons] = [drafted({}), drafted({})]
    jons.sign('jon', receipt)
    jons.reject('jon', 'check')
    const upgraded = new Ledger(toms.fork().log, 2)
    const [old, present] = [toms, upgraded].map(ledger => ledger.answer('tom', 'check'))
    assert.equal(toms.merge(jons).faultOf(old), 'none')
    assert.match(upgraded.merge(jons).faultOf(present), /a rejection wins/)
  })

  it('cannot claim the rules of 0.2.0 in a process that began later', () => {
    const [toms, jons] = [drafted(), drafted()]
    toms.rules = undefined
    const approval = toms.answer('tom', 'check')
    jons.sign('jon', receipt)
    jons.reject('jon', 'check')
    assert.match(toms.merge(jons).faultOf(approval), /a rejection wins/)
  })
})

describe('a decision on an issue', () => {
  it("is the starter's, unless the raiser decides again knowing it", () => {
    const anns = drafted()
    const note = (ledger, by, noteKind, on?) =>
      ledger.sign(by, { kind: 'note', noteKind, task: 'draft', on: on?.id, text: by })
    const issue = note(anns, 'tom', 'issue')
    const [one, two] = ['tom', 'jon'].map(by => note(anns, by, 'position', issue))
    const toms = anns.fork()
    note(toms, 'tom', 'decision', one)
    note(anns, 'ann', 'decision', two)
    const chosen = () => anns.run.notes.get(issue.id)!.decision!.deed.on
    anns.merge(toms)
    assert.equal(chosen(), two.id)
    note(anns, 'tom', 'decision', one)
    assert.equal(chosen(), one.id)
  })
})

describe('what is called final', () => {
  const names = ['ann', 'tom', 'jon', 'eve']
  const person = fc.constantFrom(...names)
  const move = fc.oneof(
    { weight: 12, arbitrary: fc.constant('meet') },
    { weight: 8, arbitrary: fc.constant('work') },
    { weight: 3, arbitrary: fc.constantFrom('reject', 'reject', 'receipt') },
    { weight: 2, arbitrary: fc.constantFrom('assign', 'stand-in', 'stand-in', 'witness') },
  )

  /** Answers a task that the person's own copy offers them, for themself or as a stand-in. */
  function answer(own: Ledger, by: string, isRejection: boolean) {
    const { run } = own
    const me = keyOf(by)
    const task = readyTasks(run).find(it => answerersOf(run, it).includes(me))
    if (!task) return
    const holder = awaitedOf(run, task).find(key => key === me || run.standIns.get(key) === me)
    const rejection = isRejection && task.step.approval && { verdict: 'reject', comment: 'No.' }
    own.answer(by, task.step.name, { for: holder, ...rejection })
  }

  it('is never voided, under any order of meetings', () => {
    const seen = { final: 0, ended: 0, voided: 0, overruled: 0 }
    const moves = fc.array(fc.tuple(person, move, person), { minLength: 40, maxLength: 60 })
    const property = fc.property(moves, steps => {
      const first = drafted()
      const copies = Object.fromEntries(names.map(name => [name, first.fork()]))
      // A copy only ever grows, and a meeting gives each all that the other has called final.
      const promises = new Map<Ledger, Set<string>>()
      let outcome: string | undefined
      const look = (copy: Ledger, met = copy) => {
        const { run } = copy
        const promised = new Set([copy, met].flatMap(it => [...(promises.get(it) ?? [])]))
        promises.set(copy, promised)
        for (const { act, fault } of run.history) {
          if (promised.has(act.id)) assert.equal(fault, undefined)
          if (act.deed.kind === 'answer' && !fault && !run.provisional.has(act.id))
            promised.add(act.id)
        }
        if (run.status !== 'active' && run.provisional.size === 0) outcome ??= run.status
      }
      for (const [by, what, other] of steps) {
        const own = copies[by]
        if (what === 'meet') look(copies[other].merge(own), own)
        else if (what === 'work' || what === 'reject') answer(own, by, what === 'reject')
        else if (what === 'stand-in')
          own.sign(by, { kind: what, for: keyOf(by === 'ann' ? 'jon' : by), by: keyOf(other) })
        else if (what === 'assign')
          copies.ann.sign('ann', { kind: what, role: 'checker', people: [by, other].map(keyOf) })
        else own.sign(by, what === 'receipt' ? receipt : { kind: what })
        if (what === 'meet') look(own.merge(copies[other]), copies[other])
        else look(own)
        // As the agents do by themselves, though not at once.
        if (what === 'meet' && by < other && own.run.provisional.size > 0) own.sign(by, receipt)
      }
      const all = first.fork()
      for (const name of names) look(all.merge(copies[name]), copies[name])
      const { status, history } = all.run
      assert.equal(status, outcome ?? status)
      const faults = history.flatMap(
        ({ act, fault }) => (act.deed.kind === 'answer' && fault) || [],
      )
      seen.final += promises.get(all)!.size - 1
      seen.ended += Number(outcome !== undefined)
      seen.voided += faults.length
      seen.overruled += faults.filter(fault => fault.includes('rejection wins')).length
    })
    fc.assert(property, { seed: 22, numRuns: 70 })
    for (const [what, count] of Object.entries(seen)) assert.ok(count >= 5, `${what}: ${count}`)
  })
})
