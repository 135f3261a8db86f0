// `m` stands for a host whose software was changed.
import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { signedLaunch } from '../../../../crypto/launch.ts'
import { upgradeHere } from '../../../../node/kernel/management/upgrade/calls.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { hour, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'
import { Tally, TallyTwo, versionOf } from '../management/upgrade-cast.ts'

const launchAt = (peer, agent) => peer.core.residents.launches.require(idOf(peer.copyOf(agent)))
const relaunch = (peer, agent, launch) =>
  peer.core.residents.relaunch(idOf(peer.copyOf(agent)), launch)
const tamperingAt = peer =>
  peer.core.audit
    .list()
    .filter(({ kind }) => kind === 'tampering')
    .map(({ reason }) => reason)
    .join('\n')

async function tallyAtM() {
  const scene = await network('a', 'b', 'c', 'm')
  const agent = scene.a.launch(Tally)
  await scene.a.order(agent, 'move', { peer: 'm' })
  await scene.world.run(second)
  return { ...scene, agent, first: launchAt(scene.m, agent) }
}

describe('the guards on upgrades', () => {
  it('let only the owner upgrade, whatever level another has', async () => {
    const { a, b, m, agent } = await tallyAtM()
    const { policy } = a.core
    const levels = { [b.core.owner.publicKey]: 'owner' } as const
    a.core.policy = { ...policy, access: { ...policy.access, levels } }
    for (const peer of [b, m])
      await assert.rejects(peer.upgrade(agent, TallyTwo), { code: 'forbidden' })
    b.core.authority.adopt(a.core.owner)
    assert.equal((await b.upgrade(agent, TallyTwo)).outcome, 'migrated')
  })

  it('refuse an order that is played again, re-signed, or meant for another agent', async () => {
    const { world, a, b, m, agent } = await tallyAtM()
    await a.upgrade(agent, versionOf(Tally, 1))
    const order = world.sent('upgrade').at(-1).content.body
    await a.upgrade(agent, versionOf(Tally, 1))
    const { bundle } = m.copyOf(agent)
    const give = (from, launch) =>
      world.awaiting(from.core.calls.call(m.key, upgradeHere, { ...order, launch }))
    const terms = { ...signedLaunch.read(order.launch), signedAt: 2 ** 50 }
    const forAnother = { ...terms, upgrade: { agent: 'Tally1.1@a', revision: 2 ** 50 } }
    await assert.rejects(give(a, order.launch), /A later upgrade/)
    await assert.rejects(give(b, order.launch), { code: 'forbidden' })
    await assert.rejects(give(a, signedLaunch.sign(b.core.owner, terms)), /not signed for/)
    await assert.rejects(give(a, signedLaunch.sign(a.core.owner, forAnother)), /not signed for/)
    assert.equal(m.copyOf(agent).bundle, bundle)
  })

  it('keep a host from passing on older code than it was given', async () => {
    const { a, m, c, agent, first } = await tallyAtM()
    await a.order(agent, 'move', { peer: 'b' })
    await a.upgrade(agent, versionOf(Tally, 2))
    await a.order(agent, 'move', { peer: 'm' })
    relaunch(m, agent, first)
    await assert.rejects(a.order(agent, 'move', { peer: 'c' }), /from before an upgrade/)
    assert.match(tamperingAt(c), /from before an upgrade/)
  })

  it('tell the home if the host of the upgrade goes back on it', async () => {
    const { world, a, m, agent, first } = await tallyAtM()
    await a.upgrade(agent, versionOf(Tally, 2))
    relaunch(m, agent, first)
    await assert.rejects(a.order(agent, 'move', { peer: 'a' }), /from before an upgrade/)
    await a.order(agent, 'move', { peer: 'c' })
    await world.run(hour)
    assert.match(a.core.dock.trails.verify(agent).join(), /signed by m: .* before an upgrade/)
    assert.match(tamperingAt(a), /Refused a checkpoint .* before an upgrade/)
    assert.equal((await a.upgrade(agent, versionOf(Tally, 2))).fromVersion, 1)
  })

  it('do not take an offer from before the upgrade, which comes late, for a rollback', async () => {
    const { world, a, m, agent } = await tallyAtM()
    a.core.arrivals.closedBecause = 'Closed.'
    await assert.rejects(a.order(agent, 'move', { peer: 'a' }), /Closed/)
    a.core.arrivals.closedBecause = undefined
    const offer = world.sent('requestToSend').at(-1).content.body
    await a.upgrade(agent, TallyTwo)
    a.core.arrivals.receive(m.key, { ...offer, id: offer.id + 100 })
    await world.run(second)
    assert.equal(tamperingAt(a), '')
  })

  it('do not take a late offer for a replay once the agent has gone elsewhere', async () => {
    const { world, a, m, agent } = await tallyAtM()
    a.core.arrivals.closedBecause = 'Closed.'
    await assert.rejects(a.order(agent, 'move', { peer: 'a' }), /Closed/)
    a.core.arrivals.closedBecause = undefined
    const offer = world.sent('requestToSend').at(-1).content.body
    await a.order(agent, 'move', { peer: 'b' })
    a.core.arrivals.receive(m.key, { ...offer, id: offer.id + 100 })
    await world.run(second)
    assert.match(a.core.audit.list().at(-1).reason, /A newer copy/)
    assert.equal(tamperingAt(a), '')
  })

  it("do not take the checkpoint that a restored host sends again for a child's second launch", async () => {
    class Parent extends RootAgent {
      onMessage() {
        this.after(second, 'bear')
      }
      bear() {
        this.emit(this.spawn('Child', undefined))
      }
    }
    const { world, a, b } = await network('a', 'b')
    const parent = a.launch(Parent, undefined, { exports: { Child: Tally } })
    await a.order(parent, 'move', { peer: 'b' })
    a.tell(parent, 'go')
    await world.run(500)
    a.crash()
    await world.run(second)
    const backup = b.backUp()
    a.start()
    await world.run(10 * second)
    b.replaceDisk(backup)
    b.start()
    await world.run(100 * second)
    assert.equal(b.copyOf(a.eventsOf(parent)[0]).epoch, 1)
    assert.equal(tamperingAt(a), '')
  })

  it("keep one agent's new code from the rest of its family", async () => {
    class Parent extends RootAgent {
      start() {
        for (const _ of 'ab') this.emit(this.spawn('Child', undefined, { at: 'm' }))
      }
    }
    const { world, a, m } = await network('a', 'c', 'm')
    const parent = a.launch(Parent, undefined, { exports: { Child: Tally } })
    await world.run(second)
    const [one, other] = a.eventsOf(parent)
    const next = versionOf(Parent, 2)
    await a.upgrade(one, next, { exports: { Child: versionOf(Tally, 2) } })
    await a.upgrade(parent, next)
    for (const launch of [launchAt(m, one), launchAt(a, parent)]) {
      relaunch(m, other, launch)
      await assert.rejects(a.order(other, 'move', { peer: 'c' }), /the code of another agent/)
    }
    relaunch(m, other, launchAt(m, one))
    a.tell(other, 1)
    await world.run(second)
    assert.match(tamperingAt(m), /the code of another agent/)
  })
})
