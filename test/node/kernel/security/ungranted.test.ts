import assert from 'node:assert/strict'
import { clearRoute } from '../../../../node/kernel/management/vouching.ts'
import { mixedNetwork, Puppet } from './trust-scene.ts'

const refused = /may not drill at \w: it was launched without grants.*--with-grants/

describe('an agent that was launched without grants', () => {
  async function scene() {
    const network = await mixedNetwork()
    const { a, b, granted, tour } = network
    for (const peer of [a, b]) granted.add(peer.member.owner)
    return { ...network, agent: await tour([], a.launch(Puppet, {}, { ungranted: true })) }
  }

  it("has none of its owner's, at home or away, and nor have its children", async () => {
    const { agent, have, tour } = await scene()
    assert.equal(await have(await tour(['b']), 'vault', 'drill'), 'done')
    assert.match(await have(agent, 'vault', 'drill'), refused)
    assert.match(await have(agent, 'vault', 'empty'), /only a member at a, because it was launched/)
    assert.match(await have(await have(agent, 'breed'), 'vault', 'drill'), refused)
    assert.match(await have(await tour(['b'], agent), 'vault', 'drill'), refused)
  })

  it('cannot pass for its owner in mail to a granted agent', async () => {
    const { a, agent, have, tour } = await scene()
    const reader = await tour([])
    await have(agent, 'write', reader, 1)
    assert.deepEqual(a.eventsOf(reader), [
      { content: 1, level: 'member', loweredBy: 'a launch without grants' },
    ])
    assert.equal(await have(reader, 'vault', 'drill'), 'done')
  })

  it('gains none from a host that rewrites it, from `are trust` or from a recovery', async () => {
    const { a, b, agent, have, tour } = await scene()
    await tour(['b'], agent)
    b.core.residents.save({ ...b.copyOf(agent), visited: [], isUngranted: undefined })
    await tour(['a'], agent)
    assert.throws(() => clearRoute(a.core, agent), /cannot be trusted further/)
    assert.match(await have(agent, 'vault', 'drill'), refused)
    await tour(['b'], agent)
    b.crash()
    await a.recover(agent)
    assert.match(await have(agent, 'vault', 'drill'), refused)
  })
})
