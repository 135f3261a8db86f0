import assert from 'node:assert/strict'
import fc from 'fast-check'
import { pack } from '../../../../crypto/packing.ts'
import { networkLimits } from '../../../../node/limits.ts'
import { readNews, writeNews } from '../../../../node/network/membership/news.ts'
import { peerRecords } from '../../../../node/network/membership/peer-record.ts'
import { mutationsOf, readOrRefuse, seeded } from '../../../crypto/mutations.ts'
import { admit, founder, ledgerOf, membersOf, remove, signerOf } from './statements.ts'

describe('news of members', () => {
  const a = admit(founder, 'a')
  const b = admit(a, 'b', { admin: false })
  const removal = remove(founder, 'a', [b])

  it('comes in pages that fit a frame, removals ahead of the plain members that they remove', () => {
    const many = Array.from({ length: 300 }, (_, n) => admit(a, 'x', { admin: false, issuedAt: n }))
    const largest = remove(founder, 'x', Array(networkLimits.statements).fill(b))
    const whole = ledgerOf(a, ...many, largest)
    const pages = writeNews(whole.statements)
    let ledger = ledgerOf()
    for (const news of pages) {
      assert.ok(pack({ kind: 'news', news }).length <= networkLimits.controlFrameBytes)
      ledger = ledger.with(readNews(news).statements)
      assert.deepEqual(membersOf(ledger), ['a', 'founder'])
    }
    assert.ok(pages.length > 2)
    assert.equal(ledger.statements.length, whole.statements.length)
  })

  it('is clearly refused after a mutation, or tells nothing that was not signed', () => {
    const [empty, whole] = [ledgerOf(), ledgerOf(a, b, removal)]
    const holds = fc.property(mutationsOf(writeNews(whole.statements)[0]!), bytes => {
      const ledger = readOrRefuse(() => empty.with(readNews(bytes).statements))
      for (const { id } of ledger?.statements ?? [])
        assert.ok(whole.statements.some(statement => statement.id === id))
    })
    fc.assert(holds, seeded)
  })

  for (const { kind, signed } of [a, removal]) {
    it(`is read or clearly refused when an admin signs a mutated ${kind}`, () => {
      const ledger = ledgerOf()
      const holds = fc.property(mutationsOf(signed.bytes), bytes => {
        const text = Buffer.concat([Buffer.from(`are:${kind}\0`), bytes])
        const signature = signerOf('founder').sign(text)
        readOrRefuse(() => ledger.with([{ kind, signed: { ...signed, bytes, signature } }]))
      })
      fc.assert(holds, { ...seeded, numRuns: 1000 })
    })
  }

  it('gives only TCP addresses, or a clear refusal, when a member signs a mutated peer record', () => {
    const addresses = ['/ip4/127.0.0.1/tcp/4001', '/ip6/::1/tcp/4001']
    const signed = peerRecords.sign(signerOf('a'), {
      addresses,
      release: '1.0.0',
      mdns: true,
      serial: 1,
    })
    let opened = 0
    const holds = fc.property(mutationsOf(signed.bytes), bytes => {
      const signature = signerOf('a').sign(
        Buffer.concat([Buffer.from('are:address card\0'), bytes]),
      )
      const peerRecord = readOrRefuse(() => peerRecords.open({ ...signed, bytes, signature }))
      if (peerRecord) opened++
      for (const address of peerRecord?.addresses ?? [])
        assert.match(address, /^\/ip[46]\/.+\/tcp\/\d+$/i)
    })
    fc.assert(holds, { ...seeded, numRuns: 1000 })
    assert.ok(opened > 0)
  })
})
