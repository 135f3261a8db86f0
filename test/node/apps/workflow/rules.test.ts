import assert from 'node:assert/strict'
import fc from 'fast-check'
import { hashOf } from '../../../../crypto/hash.ts'
import { safeFileName } from '../../../../node/apps/workflow/files/file-name.ts'
import { workflowLimits } from '../../../../node/apps/workflow/limits.ts'
import { inputsOf } from '../../../../node/apps/workflow/record/run.ts'
import { keyOf, Ledger } from './ledger.ts'

const processOf = (tasks: string, rest: string) =>
  `P be process. P have { ${tasks} }. { ${tasks} } be task. ${rest}`

const baseline = processOf(
  'draft, check',
  `draft provide model. draft have (role be author). { ann, eve } be author.
   check require model. check have { role be modeler, approval be all }. { tom, jon } be modeler.`,
)

function drafted() {
  const ledger = Ledger.start(baseline)
  ledger.answer('ann', 'draft')
  return ledger
}

describe('an approval', () => {
  it('cannot be given for someone else, twice, or without the role', () => {
    const ledger = drafted()
    const forJon = ledger.answer('tom', 'check', { for: keyOf('jon') })
    assert.match(ledger.faultOf(forJon), /not the stand-in/)
    assert.match(ledger.faultOf(ledger.answer('ann', 'check')), /not a holder/)
    assert.equal(ledger.faultOf(ledger.answer('tom', 'check')), 'none')
    assert.match(ledger.faultOf(ledger.answer('tom', 'check')), /has answered/)
    assert.equal(ledger.run.status, 'active')
  })

  it('is not won by naming oneself as a stand-in, or by taking the role', () => {
    const ledger = drafted()
    const acts = [
      ledger.sign('tom', { kind: 'stand-in', for: keyOf('jon'), by: keyOf('tom') }),
      ledger.sign('tom', { kind: 'assign', role: 'modeler', people: [keyOf('tom')] }),
      ledger.sign('tom', { kind: 'cancel' }),
    ]
    for (const act of acts) assert.match(ledger.faultOf(act), /^Only the/)
    ledger.answer('tom', 'check')
    ledger.answer('tom', 'check', { for: keyOf('jon') })
    assert.equal(ledger.run.status, 'active')
  })

  it('counts only for the round and the versions that it names', () => {
    const ledger = drafted()
    const { deed } = ledger.answer('tom', 'check') as any
    ledger.reject('jon', 'check')
    ledger.answer('ann', 'draft')
    assert.match(ledger.faultOf(ledger.sign('tom', deed)), /round 1/)
    for (const saw of [deed.saw, [], [{ deliverable: 'other', hash: hashOf('') }]])
      assert.match(ledger.faultOf(ledger.answer('tom', 'check', { saw })), /other versions/)
    ledger.answer('jon', 'check')
    assert.deepEqual(ledger.tasks, ['draft complete 2', 'check ready 2'])
  })

  it('cannot be moved to another instance', () => {
    const other = Ledger.start(`${baseline} P have (purpose be other).`)
    assert.throws(() => other.log.add(drafted().answer('tom', 'check')), /not one of/)
  })

  it('cannot be put before the loss of the role', () => {
    const ledger = drafted()
    const before = ledger.fork()
    ledger.answer('tom', 'check')
    ledger.sign('ann', { kind: 'assign', role: 'modeler', people: ['tom', 'eve'].map(keyOf) })
    const late = before.reject('jon', 'check')
    assert.match(ledger.merge(before).faultOf(late), /not a holder/)
  })
})

describe('the order of tasks', () => {
  const sources = 'a provide x. b provide y.'

  it('waits for all of an and-join', () => {
    const ledger = Ledger.start(processOf('a, b, c', `${sources} c require { x, y }.`))
    ledger.answer('ann', 'a')
    assert.deepEqual(ledger.tasks, ['a complete', 'b ready', 'c wait'])
    assert.match(ledger.faultOf(ledger.answer('ann', 'c')), /not ready/)
  })

  it('needs one branch of an or-join, and skips the other at the end', () => {
    const ledger = Ledger.start(processOf('a, b, c', `${sources} c require x. c require y.`))
    ledger.answer('ann', 'b')
    ledger.answer('ann', 'c')
    assert.deepEqual(ledger.tasks, ['a skipped', 'b complete', 'c complete'])
    assert.equal(ledger.run.status, 'complete')
  })

  it('gives a reader the revised version', () => {
    const rest = 'a provide x. b require x. b provide x. c require x.'
    const ledger = Ledger.start(processOf('a, b, c', rest))
    ledger.answer('ann', 'a')
    assert.deepEqual(ledger.tasks, ['a complete', 'b ready', 'c wait'])
    ledger.answer('ann', 'b')
    const { run } = ledger
    assert.equal(inputsOf(run, run.tasks.get('c')!.step)[0].version, 2)
  })

  it('voids all that rests on rejected work, and nothing else', () => {
    const rest = `${sources} c require x. c provide z. c precede d. e require { z, y }.`
    const ledger = Ledger.start(processOf('a, b, c, d, e', rest))
    for (const task of ['a', 'b', 'c', 'd']) ledger.answer('ann', task)
    assert.match(ledger.faultOf(ledger.reject('ann', 'e', 'd')), /only to a complete task before/)
    ledger.reject('ann', 'e', 'a')
    assert.deepEqual(ledger.tasks, ['a ready 2', 'b complete', 'c wait 2', 'd wait 2', 'e wait 2'])
  })

  it('ends as rejected when what was given at the start is refused', () => {
    const ledger = Ledger.start(processOf('a', 'P require x. a require x. a be approval.'))
    ledger.reject('ann', 'a')
    assert.equal(ledger.run.status, 'rejected')
  })
})

describe("an instance's log", () => {
  it('keeps what the starter has witnessed against an answer that turns up later', () => {
    const ledger = Ledger.start(baseline)
    const away = ledger.fork()
    const late = away.answer('eve', 'draft')
    ledger.sign('tom', { kind: 'receipt', items: [] })
    ledger.answer('ann', 'draft')
    ledger.answer('tom', 'check')
    assert.equal(ledger.run.provisional.size, 1)
    ledger.sign('ann', { kind: 'witness' })
    assert.match(ledger.merge(away).faultOf(late), /already complete/)
  })

  it('takes nothing from an outsider', () => {
    const ledger = Ledger.start(processOf('a', ''))
    assert.throws(() => ledger.sign('eve', { kind: 'receipt', items: [] }), /has no part/)
  })

  it("holds each person to their share, and still takes the starter's cancellation", () => {
    const ledger = drafted()
    const text = 'x'.repeat(workflowLimits.textChars)
    const note = { kind: 'note', noteKind: 'issue', task: 'draft', text }
    let full = ledger
    assert.throws(() => {
      for (;;) {
        const next = full.fork()
        next.sign('ann', note)
        full = next
      }
    }, /at that limit/)
    assert.equal(full.faultOf(full.answer('tom', 'check')), 'none')
    full.sign('ann', { kind: 'cancel', reason: text })
    assert.equal(full.run.status, 'cancelled')
  })

  it('reads the same everywhere, and completes only with every approval of one version', () => {
    const names = ['ann', 'tom', 'jon', 'eve']
    const person = fc.constantFrom(...names)
    const deed = fc.constantFrom('work', 'work', 'work', 'reject', 'assign', 'hear', 'hear', 'hear')
    let completed = 0
    const property = fc.property(
      fc.array(fc.tuple(person, deed, person), { minLength: 20, maxLength: 40 }),
      moves => {
        const first = drafted()
        const copies = Object.fromEntries(names.map(name => [name, first.fork()]))
        for (const [by, what, other] of moves) {
          const own = copies[by]
          const people = [...new Set(['tom', other])].map(keyOf)
          if (what === 'hear') own.merge(copies[other])
          else if (what === 'reject') own.reject(by, 'check')
          else if (what === 'assign') own.sign(by, { kind: 'assign', role: 'modeler', people })
          else own.answer(by, ['ann', 'eve'].includes(by) ? 'draft' : 'check')
        }
        const [one, another] = [names, names.toReversed()].map(
          order => order.reduce((all, name) => all.merge(copies[name]), first.fork()).run,
        )
        const story = ({ history }) => history.map(({ act, fault }) => [act.id, fault])
        assert.deepEqual(story(one), story(another))
        if (one.status !== 'complete') return
        completed++
        const model = one.versions.get('model')!.findLast(it => !it.void)!
        for (const holder of one.cast.get('modeler')!) {
          const { answers } = one.tasks.get('check')!
          const { deed } = answers.find(({ act }) => act.by === holder)!.act
          assert.deepEqual([deed.verdict, deed.saw[0].hash], ['approve', model.hash])
        }
      },
    )
    fc.assert(property, { seed: 10, numRuns: 60 })
    assert.ok(completed >= 5, `only ${completed} runs were completed`)
  })
})

describe("a deliverable's file name", () => {
  it('is one harmless name', () => {
    const names = {
      'Über sicht (2).docx': 'Über sicht (2).docx',
      '../../.ssh/.profile': 'profile',
      'C:\\Users\\tom\\a?.txt': 'a_.txt',
      '--help': 'help',
      'nul.txt': '_ul.txt',
      'a\u202etxt.exe\n. ': 'a_txt.exe_',
      '..': 'file',
      [`${'é'.repeat(200)}.pdf`]: `${'é'.repeat(58)}.pdf`,
    }
    assert.deepEqual(Object.keys(names).map(safeFileName), Object.values(names))
  })

  it('is accepted by the peers that get it', () => {
    const piece = fc.constantFrom(...'. -/\\:é😀\ud800\n', 'con', 'x'.repeat(59), '.txt')
    const property = fc.property(fc.array(piece), pieces => {
      const name = safeFileName(pieces.join(''))
      assert.equal(safeFileName(name), name)
    })
    fc.assert(property, { seed: 10, numRuns: 2000 })
  })
})
