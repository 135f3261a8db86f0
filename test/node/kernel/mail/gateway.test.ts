import assert from 'node:assert/strict'
import { encode } from '../../../../agents/formats/state-codec.ts'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { outsideOwner } from '../../../../node/kernel/persistence/outsiders.ts'
import { network } from '../../../simulation/scene.ts'

class Writer extends RootAgent {
  start(count) {
    for (let content = 0; content < count; content++) {
      this.send(['fipa.shop.ann@gate', 'fipa.shop.bob@gate'], { performative: 'inform', content })
    }
  }
  onMessage({ sender, level, content }) {
    this.emit({ sender, level, content })
  }
}

describe('the gateway to other FIPA platforms', () => {
  it('sends each message out once and in order, though its line is full and their sender crashes', async () => {
    const { world, gate, far } = await network('gate', 'far')
    const sent: Record<string, number[]> = { 'fipa.shop.ann@gate': [], 'fipa.shop.bob@gate': [] }
    const open = Promise.withResolvers<undefined>()
    gate.core.gateway.transport = (receiver, { content }) => {
      sent[receiver]!.push(Number(content))
      return open.promise
    }
    far.launch(Writer, 600)
    await world.until(() => Object.values(sent).flat().length > 0)
    far.crash()
    await world.run(100)
    far.start()
    await world.run(2000)
    open.resolve(undefined)
    await world.until(() => Object.values(sent).flat().length >= 1200)
    await world.run(2000)
    const all = Array.from({ length: 600 }, (_, at) => at)
    assert.deepEqual(Object.values(sent), [all, all])
  })

  it('never repeats a message that was on its way at a crash, and says that it is unconfirmed', async () => {
    const { world, gate, far } = await network('gate', 'far')
    let attempts = 0
    gate.core.gateway.transport = () => new Promise(() => attempts++)
    const writer = far.launch(Writer, 1)
    await world.run(1000)
    gate.crash()
    gate.start()
    await world.until(() => far.eventsOf(writer).length === 2)
    const fates = far.eventsOf(writer).map(({ content }) => content.arrived)
    assert.deepEqual([attempts, fates], [1, ['unconfirmed', 'no']])
  })

  it('keeps mail from outside across a crash, and lets it bear no name or level of the network', async () => {
    const { world, gate, far } = await network('gate', 'far')
    const writer = far.launch(Writer, 0)
    await world.run(100)
    far.crash()
    for (const claimed of ['fipa.shop.ann@gate', 'User@gate', 'fipa.shop.ann@far']) {
      const message = { performative: 'inform', content: encode(1), receivers: [writer] }
      gate.core.gateway.bringIn(claimed, message)
    }
    await world.run(100)
    gate.crash()
    for (const peer of [gate, far]) peer.start()
    await world.until(() => far.eventsOf(writer).length === 3)
    assert.deepEqual(
      far.eventsOf(writer).map(({ sender, level }) => `${sender} ${level}`),
      ['fipa.shop.ann@gate guest', 'fipa.gateway@gate guest', 'fipa.gateway@gate guest'],
    )
  })

  it("holds mail from outside back while the outsiders' budget is spent, at the gateway too", async () => {
    const { world, gate } = await network('gate')
    const writer = gate.launch(Writer, 0)
    const { capacity, refillPerSecond } = gate.core.policy.credits.guest
    gate.core.credits.charge(outsideOwner, { cpu: capacity + 10 * refillPerSecond })
    const message = { performative: 'inform', content: encode(1), receivers: [writer] }
    gate.core.gateway.bringIn('fipa.shop.ann@gate', message)
    await world.run(5000)
    assert.equal(gate.eventsOf(writer).length, 0)
    await world.until(() => gate.eventsOf(writer).length === 1)
  })
})
