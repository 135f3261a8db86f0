import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { MiB } from '../../node/limits.ts'
import { createLan, type Lan, needsNamespaces } from '../namespaces.ts'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { RelayedClient } from './relayed-client.ts'
import { agentSource, censusFile, courierFile, useLab } from './scene.ts'

const on = (port: number) => ['--listen', `/ip4/0.0.0.0/tcp/${port}`]

/** Writes numbered letters without pause until it is told to stop, and then finishes with the count. */
const writer = agentSource(`
  start(to) {
    this.state = { to, count: 0 }
    this.write()
  }
  write() {
    this.send(this.state.to, { performative: 'inform', content: ++this.state.count })
    this.after(25, 'write')
  }
  onMessage() {
    this.send(this.state.to, { performative: 'cancel' })
    this.finish(this.state.count)
  }`)

/** Reads them as it goes back and forth between b and c. */
const reader = agentSource(`
  start() {
    this.state = { read: [], arrivals: 0 }
    this.leave()
  }
  leave() {
    this.go(this.here.name === 'b' ? 'c' : 'b', 'arrive', { timeoutMs: 1000 })
  }
  arrive() {
    this.emit(++this.state.arrivals)
    this.after(50, 'leave')
  }
  onMoveFailed() {
    this.after(50, 'leave')
  }
  onMessage({ performative, content }) {
    if (performative === 'cancel') this.finish(this.state)
    else this.state.read.push(content)
  }`)

const oneTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1)

describe('three `are up` on a LAN of network namespaces', function () {
  this.timeout(180_000)
  const lab = useLab()
  let lan: Lan
  let peers: PeerProcess[] = []
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess

  before(async function () {
    needsNamespaces(this)
    lan = createLan(3)
    peers = ['a', 'b', 'c'].map((name, at) => lab.peer(name, lan.hosts[at]!.prefix))
    ;[a, b, c] = peers as [PeerProcess, PeerProcess, PeerProcess]
    for (const peer of peers) peer.client = new RelayedClient(peer)
    await a.up('--name', 'a', ...on(4001))
    const join = async (peer: PeerProcess) =>
      peer.up('--name', peer.name, '--join', (await a.json('invite')).token, ...on(4001))
    await Promise.all([b, c].map(join))
  })
  afterEach(() => lan?.heal())
  after(() => {
    for (const { client } of peers) (client as RelayedClient).close()
    lan?.destroy()
  })

  it('find each other by mDNS when every address they knew is stale, and an agent tours them', async () => {
    await Promise.all(peers.map(peer => peer.kill()))
    await Promise.all(peers.map(peer => peer.up(...on(4002))))
    await connected(peers)
    assert.deepEqual((await b.json('run', censusFile, '--wait')).result, { a: 0, b: 0, c: 0 })
  })

  it('lose and double nothing when a partition falls in mid-traffic and heals', async () => {
    const readerName = await a.launch(lab.file('reader.ts', reader))
    const writerName = await a.launch(lab.file('writer.ts', writer), { args: readerName })
    const arrivals = async () => (await a.emitted(readerName)).length
    await eventually('traffic', async () => (await arrivals()) >= 4)

    lan.partition([2])
    await Promise.all([a.misses(c), c.misses(a), c.misses(b)])
    const before = await arrivals()
    lan.heal()
    await eventually('more traffic', async () => (await arrivals()) >= before + 4)

    await a.client.call('send', { agent: writerName })
    const { read, arrivals: count } = await a.result(readerName)
    assert.deepEqual(read, oneTo(await a.result(writerName)))
    assert.deepEqual(await a.emitted(readerName), oneTo(count))
    assert.equal((await a.client.call('where', { agent: readerName })).hop, count)
    for (const peer of peers) assert.ok(!(await peer.residents()).includes(readerName))
  })

  it('resume a transfer of 50 MiB after kill -9 of either side, and it arrives intact', async () => {
    await connected(peers)
    const load = randomBytes(50 * MiB)
    const receivedBytes = () =>
      Number(/eth0: *(\d+)/.exec(readFileSync(`/proc/${b.ready.pid}/net/dev`, 'utf8'))![1])
    const startBytes = receivedBytes()
    const stallAfter20MiB = () => lan.drop('oifname "port1" quota over 20 mbytes')
    const stalledAt = (mebibytes: number) =>
      eventually(`${mebibytes} MiB to pass`, () => receivedBytes() - startBytes > mebibytes * MiB)

    stallAfter20MiB()
    const agent = await a.launch(courierFile, {
      args: 'b',
      resources: [lab.file('load.bin', load)],
    })
    await stalledAt(19)
    await b.kill()
    lan.heal()
    stallAfter20MiB()
    await b.up()
    await stalledAt(38)
    await a.kill()
    lan.heal()
    await a.up()

    const { at, sizeBytes, samples } = await a.result(agent)
    assert.deepEqual([at, sizeBytes, samples.length], ['b', load.length, 51])
    for (const { offset, length, sum } of samples) {
      const bytes = load.subarray(offset, offset + length)
      assert.equal(
        sum,
        bytes.reduce((total, byte) => total + byte, 0),
      )
    }
    // Starting again even once would have taken 69 MiB.
    assert.ok(receivedBytes() - startBytes < 62 * MiB, `${receivedBytes() - startBytes} bytes came`)
  })
})
