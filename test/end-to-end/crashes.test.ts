import assert from 'node:assert/strict'
import { freePort } from './ports.ts'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { agentSource, flockFile, puppetFile, useLab } from './scene.ts'

const tourist = agentSource(`
  start(route: string[]) {
    this.state = { route, seen: [] }
    this.arrive()
  }
  arrive() {
    this.state.seen.push(this.here.name)
    const next = this.state.route.shift()
    if (next) this.go(next, 'arrive')
  }
  onMessage(message) {
    this.state.seen.push(message.content)
    if (message.content === 'enough') this.finish(this.state.seen)
  }`)

describe('agents on real peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  before(async () => {
    ;[a, b, c] = await lab.network('a', 'b', 'c')
  })
  beforeEach(() => connected([a, b, c]))

  it('tour from a bare folder, get mail while away, and survive kill -9 where they rest', async () => {
    const file = lab.file('bare/tourist.ts', tourist)
    const { agent } = await a.json('run', file, '--args', '["b", "c"]')
    await a.finds(agent, 'c')
    await b.client.call('send', { agent, content: 'before' })
    await eventually('the message to be read', async () => {
      const { data }: any = await a.client.call('inspect', { agent })
      return data.seen.includes('before')
    })

    await c.kill()
    await a.misses(c)
    await a.refuses(1, /was last at c, which is not connected/, 'inspect', agent)
    assert.match((await a.are('agents')).stdout, new RegExp(`^${agent}\tout of reach\tc\t`, 'm'))
    const sent = await a.client.call('send', {
      agent,
      content: 'meanwhile',
      wait: true,
      timeoutMs: 1,
    })
    assert.deepEqual(sent, { agent, delivered: false })
    await c.up()
    await a.client.call('send', { agent, content: 'enough' })
    assert.deepEqual(await a.result(agent), ['a', 'b', 'c', 'before', 'meanwhile', 'enough'])
  })

  it('keep travelling while their home is off, and their result is there when it returns', async () => {
    const agent = await a.launch(puppetFile)
    await a.ask(agent, { go: 'b' })
    await a.finds(agent, 'b')
    await a.kill()
    await c.ask(agent, { go: 'c' })
    await c.finds(agent, 'c')
    await b.ask(agent, { finish: 'done without home' })
    await a.up()
    assert.equal(await a.result(agent), 'done without home')
    assert.deepEqual(await a.emitted(agent), ['arrived at b', 'arrived at c'])
  })

  it('find a peer again that restarts at once on another port, and its timer fires once', async () => {
    const agent = await a.launch(puppetFile)
    await a.ask(agent, { go: 'b' })
    await a.finds(agent, 'b')
    await a.ask(agent, { remindInMs: 500 })
    const [address] = b.ready.addresses
    await b.kill()
    await b.up('--listen', `/ip4/127.0.0.1/tcp/${await freePort()}`)
    assert.notEqual(b.ready.addresses[0], address)
    await eventually('the timer', async () => (await a.emitted(agent)).length > 1)
    await c.ask(agent, { finish: true })
    await a.result(agent)
    assert.deepEqual(await a.emitted(agent), ['arrived at b', 'reminded at b'])
  })

  it('all arrive when hundreds leave for one peer together', async () => {
    const agent = await a.launch(flockFile, { args: { count: 200, peer: 'c' } })
    assert.deepEqual(await a.result(agent), Array(200).fill('c'))
  })
})
