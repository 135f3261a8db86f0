import assert from 'node:assert/strict'
import fc from 'fast-check'
import { networkLimits } from '../../../../node/limits.ts'
import { whyOut } from '../../../../node/network/membership/exclusion.ts'
import type { Ledger } from '../../../../node/network/membership/ledger.ts'
import { readNews, writeNews } from '../../../../node/network/membership/news.ts'
import { idOfStatement, type RawStatement } from '../../../../node/network/membership/statement.ts'
import { seeded } from '../../../crypto/mutations.ts'
import { admit, founder, type Held, keyOf, ledgerOf, membersOf, remove } from './statements.ts'

describe('the ledger of members', () => {
  const [a, b, c] = ['a', 'b', 'c'].map(label => admit(founder, label)) as [Held, Held, Held]

  it('takes statements only from admins of its own network', () => {
    const plain = admit(founder, 'plain', { admin: false })
    const ledger = ledgerOf(a, plain)
    const cases: [RawStatement, RegExp][] = [
      [admit(plain, 'x'), /may not invite/],
      [admit(plain, 'plain'), /may not invite/],
      [remove(plain, 'a'), /may not invite or revoke/],
      [admit(undefined, 'x'), /may not invite/],
      [admit({ ...a, label: 'plain' }, 'x'), /may not invite/],
      [admit(a, 'x', { network: keyOf('a') }), /another network/],
      [admit(a, 'x', { name: 'x\u001b[2J' }), /name that no peer may have/],
      [{ ...b, signed: { ...b.signed, signature: c.signed.signature } }, /was changed/],
    ]
    for (const [statement, message] of cases) assert.throws(() => ledger.with([statement]), message)
    assert.deepEqual(membersOf(ledger.with([remove(plain, 'plain')])), ['a', 'founder'])
  })

  it('bounds a chain, and the longest fits one page', () => {
    const chain = [founder]
    while (chain.length <= networkLimits.chainDepth) {
      chain.push(admit(chain.at(-1), `${chain.length}`.padEnd(63, 'x')))
    }
    const ledger = ledgerOf(...chain)
    const [page, ...more] = writeNews(ledger.statements.slice(-1))
    assert.deepEqual([readNews(page!).statements.length, more], [chain.length, []])
    assert.throws(() => ledger.with([admit(chain.at(-1), 'x')]), /away from the founder/)
  })

  it('keeps what a removed admin signed before, and nothing that it signs or back-dates after', () => {
    const early = admit(a, 'early')
    const earlyRemoval = remove(a, 'c')
    const puppet = admit(a, 'puppet', { issuedAt: 0 })
    const late = [puppet, admit(puppet, 'x'), remove(a, 'b'), remove(puppet, 'early')]
    const thief = admit(a, 'thief', { name: 'b', generation: 9 })
    for (const remover of [founder, a]) {
      const removal = remove(remover, 'a', [early, earlyRemoval])
      const ledger = ledgerOf(a, b, c, early, earlyRemoval, removal, ...late, thief)
      assert.deepEqual(membersOf(ledger), ['b', 'early', 'founder'])
      assert.ok(ledger.isPresent(keyOf('b')))
      assert.match(whyOut(ledger, keyOf('x'))!, /is void: it rests on a,/)
    }
  })

  it('outlives its founder', () => {
    const ledger = ledgerOf(a, b, remove(a, 'founder', [b]), admit(a, 'x'), admit(founder, 'y'))
    assert.deepEqual(membersOf(ledger), ['a', 'b', 'x'])
  })

  it('puts out both of two admins that revoke each other, until a third sides with one', () => {
    const duel = ledgerOf(a, b, c, remove(a, 'b'), remove(b, 'a'))
    assert.deepEqual(membersOf(duel), ['c', 'founder'])
    assert.match(whyOut(duel, keyOf('a'))!, /revoked by b\. Admins removed each other/)
    assert.deepEqual(membersOf(duel.with([remove(c, 'b')])), ['a', 'c', 'founder'])
  })

  it('leaves a name with the older of two claims, also after its holder has gone', () => {
    const first = admit(b, 'first', { name: 'lab', issuedAt: 1 })
    const ledger = ledgerOf(a, b, admit(a, 'second', { name: 'LAB', issuedAt: 2 }), first)
    assert.deepEqual(membersOf(ledger), ['a', 'b', 'founder', 'lab'])
    assert.deepEqual(membersOf(ledger.with([remove(a, 'first')])), ['a', 'b', 'founder'])
  })

  it('has bounded room for what a removed admin signs, and still takes other statements', () => {
    const flood = Array.from({ length: networkLimits.voidStatements + 5 }, (_, issuedAt) =>
      admit(a, 'x', { issuedAt }),
    )
    const faults: Error[] = []
    const ledger = ledgerOf(a, remove(founder, 'a')).with(flood, fault => faults.push(fault))
    assert.equal(faults.length, 5)
    assert.deepEqual(membersOf(ledger.with([b])), ['b', 'founder'])
  })

  const labels = ['founder', 'a', 'b', 'c', 'd', 'e', 'f']
  const steps = fc.array(
    fc.record({
      admits: fc.integer({ min: 0, max: 2 }).map(Boolean),
      by: fc.nat(),
      label: fc.constantFrom(...labels),
      name: fc.constantFrom(undefined, undefined, 'lab', 'LAB'),
      generation: fc.nat(1),
      issuedAt: fc.nat(2),
      keeps: fc.nat(2 ** 16),
    }),
    { minLength: 4, maxLength: 16 },
  )

  /** Anyone who was ever an admin signs anything, and removals keep any part of it. */
  function play(story: typeof steps extends fc.Arbitrary<infer T> ? T : never, admins = [founder]) {
    const statements: RawStatement[] = []
    for (const { admits, by, label, name = label, keeps, ...terms } of story) {
      const admin = admins[by % admins.length]!
      const kept = statements.filter((_, index) => (keeps >> index) & 1)
      if (admits) admins.push(admit(admin, label, { name, ...terms }))
      statements.push(admits ? admins.at(-1)! : remove(admin, label, kept))
    }
    return statements
  }

  const viewOf = (ledger: Ledger) =>
    labels.map(label => {
      const { certificate, adminCertificate, exclusion } = ledger.statusOf(keyOf(label)) ?? {}
      return [certificate?.id, adminCertificate?.id, exclusion?.cause, exclusion?.proof.id]
    })

  it('comes to one verdict, with one peer to a name, whatever order the news arrives in', () => {
    const holds = fc.property(steps, fc.infiniteStream(fc.nat()), (story, dice) => {
      const whole = ledgerOf(...play(story))
      const untold = [...whole.statements]
      let ledger = ledgerOf()
      while (untold.length > 0) {
        const [page] = writeNews(untold.splice(dice.next().value % untold.length, 1))
        ledger = ledger.with(readNews(page!).statements)
        const names = membersOf(ledger).map(name => name.toLowerCase())
        assert.equal(new Set(names).size, names.length)
      }
      assert.deepEqual(viewOf(ledger), viewOf(whole))
    })
    fc.assert(holds, { ...seeded, numRuns: 200 })
  })

  it('lets a revoked admin bring no one in, itself included, whatever it signs', () => {
    const before = ledgerOf(a, b, c, remove(b, 'c'), remove(founder, 'a'))
    const holds = fc.property(steps, story => {
      const late = play(story, [a])
      const after = before.with(late)
      for (const label of ['a', 'c', 'd', 'e', 'f']) assert.ok(!after.isPresent(keyOf(label)))
      const firm = labels.flatMap(label => after.firmStatementsBy(keyOf(label)).map(({ id }) => id))
      assert.ok(late.every(statement => !firm.includes(idOfStatement(statement))))
    })
    fc.assert(holds, { ...seeded, numRuns: 200 })
  })
})
