import assert from 'node:assert/strict'
import fc from 'fast-check'
import { hashOf } from '../../../../../crypto/hash.ts'
import { peerSigner } from '../../../../../crypto/keys.ts'
import { entryOf, rivalsOf } from '../../../../../node/apps/packages/catalogue/entry.ts'
import { openFact, signFact } from '../../../../../node/apps/packages/catalogue/fact.ts'
import { FactStore } from '../../../../../node/apps/packages/catalogue/fact-store.ts'
import { resolveTags } from '../../../../../node/apps/packages/catalogue/tags.ts'
import { signReceipt } from '../../../../../node/apps/packages/warehouse/receipt.ts'
import { integrityOf } from '../outside-registry.ts'

const signers = [1, 2, 3].map(seed => peerSigner(new Uint8Array(32).fill(seed)))
const [a, b, admin] = signers

const fact = (signer, clock: number, statement, name = 'pot') =>
  signFact(signer, { name, clock, statement })

function published(signer, clock: number, files: string, more: any = {}, name = 'pot') {
  const { version = '1.0.0' } = more
  const manifest = JSON.stringify({ name, version })
  const { signed: receipt } = signReceipt(signer, {
    ...{ name, version, sizeBytes: 1, original: true, addedAt: clock },
    filesHash: hashOf(files),
    manifestHash: hashOf(manifest),
    integrity: integrityOf(Buffer.from(files)),
  })
  const usual = { tags: [], hasMajority: false, replaces: false }
  const statement = { kind: 'published', version, receipt, manifest, ...usual, ...more }
  return fact(signer, clock, statement, name)
}

const withdrawn = (signer, clock: number, byAdmin = false) =>
  fact(signer, clock, { kind: 'withdrawn', version: '1.0.0', byAdmin })

const filesOf = (facts): string | undefined =>
  entryOf(facts).releases.get('1.0.0')?.winner.receipt.filesHash

describe('the facts of the catalogue', () => {
  const version = fc.constantFrom('1.0.0', '1.1.0', '2.0.0-rc.1')
  const tag = fc.constantFrom('latest', 'next')
  const byAdmin = fc.boolean()
  const kind = (name: string, fields = {}) => fc.record({ kind: fc.constant(name), ...fields })
  const publication = kind('published', {
    ...{ version, hasMajority: fc.boolean(), replaces: fc.boolean() },
    tags: fc.uniqueArray(tag),
  })
  const statement = fc.oneof(
    { arbitrary: publication, weight: 4 },
    kind('claimed'),
    kind('undecided'),
    kind('released', { versions: fc.uniqueArray(version), byAdmin }),
    kind('tagged', { tag, version: fc.option(version, { nil: undefined }) }),
    kind('deprecated', { version, message: fc.constantFrom('', 'old', 'unsafe') }),
    kind('withdrawn', { version, byAdmin }),
  )
  // Few clocks, so that many facts tie.
  const anyFact = fc
    .tuple(
      fc.constantFrom(...signers),
      fc.nat(4),
      statement,
      fc.nat(2),
      fc.constantFrom('pot', 'pan'),
    )
    .map(([signer, clock, said, files, name]: any) =>
      said.kind === 'published'
        ? published(signer, clock, `${said.version} ${files}`, { ...said }, name)
        : fact(signer, clock, said, name),
    )
  const emptyStore = () =>
    FactStore.open({ store: { section() {}, set() {}, async *scan() {} } } as any)
  const all = (store: FactStore) => store.names().flatMap(name => store.of(name))

  it('give one result in any order, however often and by whichever peer they come', async () => {
    const histories = fc
      .array(anyFact, { maxLength: 24, size: 'max' })
      .chain(facts =>
        fc.tuple(
          fc.constant(facts),
          fc.shuffledSubarray(facts, { minLength: facts.length }),
          fc.shuffledSubarray(facts),
        ),
      )
    const property = fc.asyncProperty(histories, async ([facts, shuffled, some]) => {
      const [direct, relay, other] = await Promise.all([emptyStore(), emptyStore(), emptyStore()])
      for (const one of facts) direct.merge(one)
      relay.merge(...some)
      other.merge(...shuffled.filter(one => !some.includes(one)))
      other.merge(...all(relay))
      relay.merge(...all(other), ...some)
      for (const store of [relay, other]) {
        assert.equal(store.digest(), direct.digest())
        for (const name of ['pot', 'pan']) assert.deepEqual(store.entry(name), direct.entry(name))
      }
    })
    await fc.assert(property, { seed: 17, numRuns: 150 })
  })

  it("never bring back a version that an admin withdrew, or show a release's name to guests", () => {
    const property = fc.property(fc.array(anyFact, { maxLength: 16, size: 'max' }), some => {
      const facts = some.filter(({ name }) => name === 'pot')
      assert.equal(filesOf([...facts, withdrawn(admin, 0, true)]), undefined)
      const unknownToAll = published(a, 0, 'new', { version: '3.0.0' })
      assert.equal(entryOf([...facts, unknownToAll]).standing, 'team')
    })
    fc.assert(property, { seed: 17, numRuns: 100 })
  })

  it('let the earlier of two publications win, unless only the later had a majority', () => {
    const early = published(a, 1, 'early')
    assert.equal(filesOf([published(b, 2, 'late'), early]), hashOf('early'))
    const agreed = published(b, 2, 'late', { hasMajority: true })
    const release = entryOf([early, agreed]).releases.get('1.0.0')!
    assert.equal(release.winner.fact, agreed)
    assert.deepEqual(
      rivalsOf(release).map(it => it.fact),
      [early],
    )
  })

  it('let only the winner replace or withdraw a version, and a loser take back its own files', () => {
    const both = [published(a, 1, 'a'), published(b, 2, 'b')]
    assert.equal(filesOf([...both, published(b, 3, 'b2', { replaces: true })]), hashOf('a'))
    assert.equal(filesOf([...both, published(a, 3, 'a2', { replaces: true })]), hashOf('a2'))
    const entry = entryOf([...both, withdrawn(b, 3)])
    assert.deepEqual(
      [[...entry.releases.keys()], entry.retracted.map(it => it.fact)],
      [['1.0.0'], [both[1]]],
    )
    assert.equal(filesOf([...both, withdrawn(admin, 3)]), hashOf('a'))
    assert.equal(entryOf([...both, withdrawn(a, 3)]).retracted.length, 2)
  })

  it('are refused if changed, or if the receipt is of another package', () => {
    const sound = published(a, 1, 'a')
    assert.deepEqual(openFact(sound.signed), sound)
    assert.throws(() => openFact({ ...sound.signed, signer: b.publicKey }), /changed after/)
    const { receipt, manifest } = published(a, 1, 'a', {}, 'pan') as any
    assert.throws(
      () => openFact(published(a, 1, 'a', { receipt, manifest }).signed),
      /does not fit/,
    )
    assert.throws(() => openFact(published(a, 1, 'a', { manifest }).signed), /not the one/)
  })
})

describe('the latest version', () => {
  it('depends on no other tag', () => {
    const version = fc.constantFrom('3.0.0-rc.1', '2.0.0', '1.1.0', '1.0.0')
    const release = fc.record({ version, clock: fc.nat(9), sideRelease: fc.boolean() })
    const releases = fc.uniqueArray(release, { selector: it => it.version })
    const tag = fc.record({
      tag: fc.constantFrom('latest', 'next', 'old'),
      version: fc.option(version, { nil: undefined }),
      clock: fc.nat(9),
    })
    const property = fc.property(fc.array(tag), releases, (tags, held) => {
      held.sort((one, other) => other.version.localeCompare(one.version))
      const alone = tags.filter(it => it.tag === 'latest')
      assert.equal(resolveTags(tags, held).latest, resolveTags(alone, held).latest)
    })
    fc.assert(property, { seed: 5, numRuns: 300 })
  })
})
