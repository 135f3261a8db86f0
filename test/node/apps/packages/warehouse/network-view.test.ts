import assert from 'node:assert/strict'
import fc from 'fast-check'
import { dependenciesOf } from '../../../../../node/apps/packages/warehouse/dependencies.ts'
import { soleCopy, viewOf } from '../../../../../node/apps/packages/warehouse/network-view.ts'

describe("the network's view of a name", () => {
  const peer = fc.constantFrom('a', 'b', 'c')
  const holding = fc
    .tuple(peer, peer, fc.nat(2), fc.nat(2), fc.nat(5), fc.boolean())
    .map(([holder, adder, major, files, addedAt, original]): any => ({
      ...{ name: 'x', version: `${major}.0.0`, filesHash: `f${files}`, manifestHash: 'm' },
      ...{ integrity: `${major} ${files} ${original}`, original, addedAt, adder, addedBy: adder },
      holder: { name: holder },
    }))

  it('offers nothing that is reserved, and never picks between two adders', () => {
    const property = fc.property(fc.array(holding), fc.array(peer), (holdings, allowed) => {
      const view = viewOf('x', { holdings, absent: [] }, it =>
        allowed.includes(it.addedBy as any) ? undefined : 'reserved',
      )
      const offered = view.versions.flatMap(it => it.copies).flatMap(copy => copy.holdings)
      assert.ok(offered.every(({ addedBy }) => allowed.includes(addedBy as any)))
      assert.equal(offered.length + view.hidden.length, holdings.length)
      for (const held of view.versions) {
        const lastWords = allowed.flatMap(adder =>
          holdings
            .filter(it => it.version === held.version && it.adder === adder)
            .sort((one, other) => other.addedAt - one.addedAt)
            .slice(0, 1),
        )
        if (new Set(lastWords.map(it => it.filesHash)).size > 1)
          assert.throws(() => soleCopy(held), { code: 'conflict' })
      }
    })
    fc.assert(property, { seed: 5, numRuns: 300 })
  })
})

describe("a package's dependencies", () => {
  it('tell what a registry can supply from what it cannot', () => {
    const fromRegistry = ['', '^1 || 2.x', 'next', 'npm:@s/y', 'npm:y@~1']
    const others = ['user/repo', 'github:u/r#v1', 'https://host/x.tgz', 'file:../x', '..', 'x.tgz']
    const accepted = [...fromRegistry, ...others].filter(
      spec => dependenciesOf({ dependencies: { x: spec } })[0].isFromRegistry,
    )
    assert.deepEqual(accepted, fromRegistry)
  })

  it('take in required peers, and leave optional ones', () => {
    const manifest = {
      peerDependencies: { must: '1', may: '1' },
      peerDependenciesMeta: { may: { optional: true } },
    }
    assert.deepEqual(dependenciesOf(manifest), [
      { name: 'must', range: '1', optional: false, isFromRegistry: true },
    ])
  })
})
