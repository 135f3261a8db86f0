import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { Sniffer } from '../../../../node/kernel/sniffing/sniffer.ts'
import { passes, ports } from '../../../../node/kernel/sniffing/traffic.ts'
import { snifferLimits } from '../../../../node/limits.ts'
import { network, type Peer, type Stage } from '../../../simulation/scene.ts'

class Errand extends RootAgent<any> {
  start() {}

  onMessage({ content }: any) {
    if (content.go) this.go(content.go, 'start')
    for (let sent = 0; sent < (content.times ?? 0); sent++)
      this.send(content.to, { performative: 'inform', content: { secret: content.secret } })
  }
}

async function watch(world: Stage, peer: Peer, filter = {}) {
  const sniffer = new Sniffer(peer.core, filter)
  const seen = { traffic: [] as any[], dropped: 0, coverage: undefined as any, sniffer, run }
  async function run(ms = 2000) {
    for (let waited = 0; waited < ms; waited += 500) {
      const batch = sniffer.take()
      seen.traffic.push(...(batch?.traffic ?? []))
      seen.dropped += batch?.dropped ?? 0
      seen.coverage = batch?.coverage ?? seen.coverage
      await world.run(500)
    }
  }
  await run(1000)
  return seen
}

describe('the sniffer', () => {
  it('shows the five ports of a hop between two other peers, once and in order', async () => {
    const { world, a } = await network('a', 'b', 'c')
    const agent = a.launch(Errand)
    await a.order(agent, 'move', { peer: 'b' })
    const seen = await watch(world, a, { only: 'ports' })
    const hops = await watch(world, a, { only: 'hops' })
    a.tell(agent, { go: 'c' })
    await seen.run()
    await hops.run()
    assert.deepEqual(
      hops.traffic.map(({ kind, from, to }) => [kind, from, to]),
      [['hop', 'b', 'c']],
    )
    assert.deepEqual(
      seen.traffic.map(({ port, from, to, agent }) => [port, from + to, agent]),
      ports.map((port, at) => [port, at === 0 ? 'bc' : 'cb', agent]),
    )
  })

  it('takes from a peer no line about other peers, and none from the future', async () => {
    const { world, a, b } = await network('a', 'b', 'c')
    const seen = await watch(world, a)
    const port = { kind: 'port', at: 4e15, port: 'endTransfer', agent: 'Errand@a', hop: 1 }
    const message = { kind: 'message', at: 0, from: 'User@a', to: 'User@c', performative: 'inform' }
    for (const watched of (b.core.tap as any).watches.values()) {
      watched.waiting.push({ ...port, from: 'c', to: 'a' }, { ...port, from: 'b', to: 'a' })
      watched.waiting.push({ ...message, peer: 'c', contentChars: 0 })
      watched.onTraffic?.()
    }
    await seen.run()
    assert.deepEqual(
      seen.traffic.map(({ from }) => from),
      ['b'],
    )
    assert.ok(seen.traffic[0].at <= a.core.clock.now() + 1000)
  })

  it("shows content to the parties, envelopes to the host's user, and nothing to others", async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const [sender, receiver] = [a.launch(Errand), a.launch(Errand)]
    await a.order(receiver, 'move', { peer: 'b' })
    const watchers = []
    for (const peer of [a, b, c]) watchers.push(await watch(world, peer, { agent: receiver }))
    a.tell(sender, { to: receiver, times: 1, secret: 'plum' })
    for (const watcher of watchers) await watcher.run()
    assert.deepEqual(
      watchers.map(({ traffic }) => traffic.map(({ from, content }) => [from, content])),
      [[[sender, '{"secret":"plum"}']], [[sender, undefined]], []],
    )
  })

  it("takes an owner's mandate, but not one that was made for another peer", async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = a.launch(Errand)
    b.core.authority.adopt(a.core.owner)
    c.core.authority.allMandates = () => b.core.authority.allMandates()
    const [deputy, pretender] = [await watch(world, b), await watch(world, c)]
    a.tell(agent, { secret: 'plum' })
    await deputy.run()
    await pretender.run()
    assert.equal(deputy.traffic[0].content, '{"secret":"plum"}')
    assert.deepEqual(pretender.traffic, [])
  })

  it('counts what it drops, and cuts long content', async () => {
    const { world, a } = await network('a')
    const [sender, receiver] = [a.launch(Errand), a.launch(Errand)]
    const seen = await watch(world, a, { agent: receiver })
    const times = 2 * snifferLimits.waiting + 10
    a.tell(sender, { to: receiver, times: 1, secret: 'x'.repeat(2000) })
    a.tell(sender, { to: receiver, times: times - 1 })
    await seen.run()
    assert.ok(seen.dropped > 0)
    assert.equal(seen.traffic.length + seen.dropped, times)
    assert.equal(seen.traffic[0].content.length, snifferLimits.contentChars)
  })

  it('leaves no tap behind, whether its watcher stops or dies', async () => {
    const { world, a, b } = await network('a', 'b')
    const { sniffer } = await watch(world, a)
    assert.ok(a.core.tap && b.core.tap)
    sniffer.stop()
    await world.run(500)
    assert.ok(!a.core.tap && !b.core.tap)

    const [ofA, ofB] = [await watch(world, a), await watch(world, b)]
    a.crash()
    await ofB.run()
    assert.deepEqual(ofA.coverage.watched, ['a', 'b'])
    assert.deepEqual([ofB.coverage.watched, ofB.coverage.unwatched[0].peer], [['b'], 'a'])
    ofB.sniffer.stop()
    await world.run(snifferLimits.leaseMs)
    assert.equal(b.core.tap, undefined)
  })

  it('takes the start of a name, but never the start of its number', () => {
    const means = (agent: string) =>
      ['Census4@a', 'Census4.1@a', 'Census40@a'].map(name =>
        passes({ kind: 'port', agent: name } as any, { agent }),
      )
    assert.deepEqual(means('census'), [true, true, true])
    assert.deepEqual(means('Census4'), [true, true, false])
    assert.deepEqual(means('Census4@A'), [true, false, false])
    assert.ok(passes({ kind: 'port', agent: 'Keeper@lab-1' } as any, { agent: 'keeper@lab' }))
  })
})
