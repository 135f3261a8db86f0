import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { KiB } from '../../../../node/limits.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { RelayedClient } from '../../../end-to-end/relayed-client.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'
import { createLan, type Lan, needsNamespaces } from '../../../namespaces.ts'

const listen = ['--listen', '/ip4/0.0.0.0/tcp/4001', '--no-mdns']

const traveller = agentSource(`
  start(bytes) {
    this.state = 'x'.repeat(bytes)
    this.go('b', 'arrive', { timeoutMs: 5000 })
  }
  arrive() {
    this.finish({ at: this.here.name, bytes: this.state.length })
  }
  onMoveFailed(failure) {
    this.finish(failure)
  }`)

const reader = agentSource(`
  onMessage({ content }) {
    this.finish(content.length)
  }`)

describe('a slow line', function () {
  this.timeout(120_000)
  const lab = useLab()
  let lan: Lan
  let a: PeerProcess
  let b: PeerProcess

  before(async function () {
    needsNamespaces(this)
    lan = createLan(2)
    a = lab.peer('a', lan.hosts[0]!.prefix)
    b = lab.peer('b', lan.hosts[1]!.prefix)
    for (const peer of [a, b]) peer.client = new RelayedClient(peer)
    await a.up('--name', 'a', ...listen)
    await b.up('--name', 'b', '--join', (await a.client.call('invite', {})).token, ...listen)
  })
  after(() => {
    for (const peer of [a, b]) (peer?.client as RelayedClient)?.close()
    lan?.destroy()
  })

  /** A line that is never idle and carries nothing twice delivers at its speed. */
  async function crossesOnce(rate: string, payloadBytes: number, work: () => Promise<unknown>) {
    lan.throttle(rate)
    const before = lan.bytesSentBy(0)
    await work()
    const sentBytes = lan.bytesSentBy(0) - before
    assert.ok(sentBytes > payloadBytes && sentBytes < 1.25 * payloadBytes, `${sentBytes} bytes`)
    assert.doesNotMatch(a.log + b.log, /disconnected/)
  }

  it('carries an agent once at 200 kbit/s, though a piece takes longer than any timeout', async () => {
    const bytes = 400 * KiB
    await crossesOnce('200kbit', bytes, async () => {
      const agent = await a.launch(lab.file('traveller.js', traveller), { args: bytes })
      assert.deepEqual(await a.result(agent), { at: 'b', bytes })
    })
  })

  it('carries a large message and a package once at 1 Mbit/s, side by side', async () => {
    const content = 'x'.repeat(1400 * KiB)
    const data = randomBytes(500 * KiB).toString('base64')
    const agent = await b.launch(lab.file('reader.js', reader))
    await a.client.call('add', { paths: [lab.tarball('large', { name: 'large' }, { data })] })
    await crossesOnce('1mbit', 1900 * KiB, async () => {
      await a.client.call('send', { agent, content })
      await b.client.call('get', { name: 'large', out: lab.path('got') })
      assert.equal(readFileSync(lab.path('got/data'), 'utf8'), data)
      assert.equal(await b.result(agent), content.length)
    })
  })
})
