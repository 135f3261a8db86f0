import assert from 'node:assert/strict'
import { createLan, type Lan, needsNamespaces } from '../namespaces.ts'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { RelayedClient } from './relayed-client.ts'
import { agentSource, useLab } from './scene.ts'

const stateChars = 2_000_000

/** Carries a load to b, and answers each question with where it is and whether the load is whole. */
const traveller = agentSource(`
  start() {
    this.state = { load: '0123456789'.repeat(${stateChars / 10}) }
    this.go('b', 'arrive')
  }
  arrive() {}
  onMessage(message) {
    const isWhole = this.state.load === '0123456789'.repeat(${stateChars / 10})
    const content = { at: this.here.name, isWhole, heard: message.content.length }
    this.reply(message, { performative: 'inform', content })
    if (message.content === 'come home') this.go('a', 'arrive')
  }`)

/** Is in a transfer nearly all the time, until a message stops it. */
const shuttle = agentSource(`
  start() {
    this.state = { load: 'x'.repeat(${stateChars}), arrivals: 0 }
    this.onward()
  }
  arrive() {
    this.state.arrivals++
    this.onward()
  }
  onMoveFailed() { this.onward() }
  onward() { this.go(this.here.name === 'a' ? 'b' : 'a', 'arrive') }
  onMessage() { this.finish({ chars: this.state.load.length, arrivals: this.state.arrivals }) }`)

describe('two `are up` in network namespaces that cannot dial each other', function () {
  this.timeout(180_000)
  const lab = useLab()
  let lan: Lan
  let peers: PeerProcess[] = []
  let hub: PeerProcess
  let a: PeerProcess
  let b: PeerProcess

  const seenFrom = async (at: PeerProcess, other: PeerProcess) =>
    (await at.client.call('peers', {})).find(({ name }) => name === other.name)

  before(async function () {
    needsNamespaces(this)
    lan = createLan(3)
    lan.drop('iifname { "port1", "port2" } oifname { "port1", "port2" }')
    peers = ['hub', 'a', 'b'].map((name, at) => lab.peer(name, lan.hosts[at]!.prefix))
    ;[hub, a, b] = peers as [PeerProcess, PeerProcess, PeerProcess]
    for (const peer of peers) peer.client = new RelayedClient(peer)
    await hub.up('--name', 'hub', '--no-mdns', '--listen', '/ip4/0.0.0.0/tcp/4001')
    const bootstrap = ['--no-mdns', '--bootstrap', `${lan.hosts[0]!.address}:4002`]
    const join = async (peer: PeerProcess) =>
      peer.up('--name', peer.name, '--join', (await hub.json('invite')).token, ...bootstrap)
    await Promise.all([a, b].map(join))
    await connected(peers)
  })
  after(() => {
    for (const { client } of peers) (client as RelayedClient).close()
    lan?.destroy()
  })

  it('pass an agent with 2 MB of state, and its mail, through the peer that both reach', async () => {
    assert.equal((await seenFrom(a, b))?.via, 'hub')
    const agent = await a.launch(lab.file('traveller.ts', traveller))
    await a.finds(agent, 'b')
    const letter = 'x'.repeat(300_000)
    assert.deepEqual(await a.ask(agent, letter), { at: 'b', isWhole: true, heard: letter.length })
    await a.ask(agent, 'come home')
    await a.finds(agent, 'a')
    assert.deepEqual(await b.ask(agent, 'hi'), { at: 'a', isWhole: true, heard: 2 })
    assert.equal((await a.client.call('where', { agent })).hop, 2)
  })

  it('keep one whole agent when the relay dies under its transfers', async () => {
    const agent = await a.launch(lab.file('shuttle.ts', shuttle))
    const hops = async () => (await a.client.call('where', { agent })).hop ?? 0
    await eventually('two hops', async () => (await hops()) >= 2)
    await hub.kill()
    await eventually('the loss of the link', async () => !(await seenFrom(a, b))?.connected)
    const before = await hops()
    await hub.up()
    await eventually('further hops', async () => (await hops()) >= before + 2)
    await a.json('send', agent, '--content', '"stop"')
    const { result } = await a.json('result', agent, '--wait')
    assert.equal(result.chars, stateChars)
    // The message may overtake the last arrival's method.
    assert.ok([0, 1].includes((await hops()) - result.arrivals))
  })

  it('hear of each other’s packages', async () => {
    await b.client.call('add', { paths: [lab.tarball('far', { name: 'far-away' })] })
    await eventually('the notice', async () => {
      const holders = await a.ask('DLAgent@a', { holders: 'far-away' })
      return holders[0]?.peer === 'b'
    })
    const { results } = await a.client.call('search', { words: 'far-away' })
    assert.deepEqual(results[0]?.peers, ['b'])
  })

  it('find a relay that has moved at the bootstrap address that they remember', async () => {
    await Promise.all(peers.map(peer => peer.kill()))
    await Promise.all([a.up('--listen', '/ip4/127.0.0.1/tcp/0'), b.up()])
    lan.drop('iifname "port0" tcp flags & (syn | ack) == syn')
    await hub.up('--listen', '/ip4/0.0.0.0/tcp/4002')
    await connected(peers)
    assert.equal((await seenFrom(b, a))?.via, 'hub')
  })

  it('link directly once they can', async () => {
    lan.heal()
    await eventually('a direct link', async () => {
      const seen = await seenFrom(a, b)
      return seen?.connected && !seen.via
    })
    for (const peer of peers) assert.deepEqual(peer.errors, [])
  })
})
