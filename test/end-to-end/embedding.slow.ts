import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'
import { agentSource, censusFile, puppetFile, useLab } from './scene.ts'

const library = pathToFileURL(distFile('index.js')).href
const onLoopback = { listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }

describe('peers embedded with startPeer', () => {
  // Hooks run in this order, and the lab's folder must outlast the peers.
  after(() => Promise.all([a?.stop(), b?.stop()]))
  const lab = useLab()
  let startPeer
  let AreError
  let a
  let b
  before(async () => {
    ;({ startPeer, AreError } = await import(library))
    a = await startPeer({ home: lab.path('a'), name: 'a', ...onLoopback })
    b = await startPeer({ home: lab.path('b'), name: 'b', join: await a.invite(), ...onLoopback })
  })

  it('join, stock, search and run a touring agent', async () => {
    const { added, skipped } = await b.add(lab.tarball('pad', { name: 'pad' }))
    assert.deepEqual([added, skipped], [1, []])
    const [found] = (await a.search('pad')).results
    assert.deepEqual([found.name, found.peers], ['pad', ['b']])
    assert.deepEqual(await a.result(await a.run(censusFile)), { a: 0, b: 1 })
    assert.deepEqual(
      (await a.peers()).map(({ name, peerId, connected }) => [name, peerId, connected]),
      [['b', b.peerId, true]],
    )
  })

  it('keep an agent across a stop and a start in the same process', async () => {
    const agent = await a.run(puppetFile, { name: 'keeper' })
    await b.send(agent, { note: 1 })
    await a.stop()
    await assert.rejects(a.peers(), { code: 'unreachable' })
    a = await startPeer({ home: lab.path('a') })
    assert.deepEqual(await b.ask(agent, {}), {
      performative: 'inform',
      sender: 'keeper@a',
      content: { at: 'a', notes: [1] },
    })
  })

  it('upgrade an agent from its own version, and say where `static upgrade` threw', async () => {
    const echo = 'onMessage(m) { this.reply(m, { performative: "inform", content: this.state }) }'
    const file = (name, members) => lab.file(name, agentSource(`${members}\n${echo}`))
    const agent = await a.run(file('v1.ts', 'static version = 1; start() { this.state = [] }'))
    const migrating = body => `static version = 2; static upgrade(saved, from) { ${body} }`
    await b.ask(agent, 0)
    const bad = file('bad.ts', migrating('throw new Error("oops")'))
    await assert.rejects(a.upgrade(agent, bad), /keeps its old code.*oops.*bad\.ts:3/s)
    const good = file('v2.ts', migrating('return [...saved, from]'))
    assert.deepEqual(await a.upgrade(agent, good), { agent, version: 2 })
    await assert.rejects(b.upgrade(agent, good), { code: 'forbidden' })
    await assert.rejects(a.upgrade('CLAgent', good), /is built in/)
    const edited = file('edited.ts', migrating('return saved'))
    await assert.rejects(a.upgrade(agent, edited), /has changed, but the version has not/)
    assert.deepEqual((await b.ask(agent, 0)).content, [1])
  })

  it('run an agent at another peer, now or on a schedule', async () => {
    const file = lab.file('here.ts', agentSource('start() { this.finish(this.here.name) }'))
    assert.equal(await a.result(await a.run(file, { at: 'b', group: 'g' })), 'b')
    assert.equal(await a.schedule(file, { cron: '@yearly', at: 'all' }), 'Probe')
    await a.unschedule('Probe')
    await assert.rejects(a.unschedule('Probe'), { code: 'not-found' })
    await assert.rejects(a.schedule(file, { cron: '@daily', at: 'z' }), /No peer is named z/)
  })

  it('fail with an AreError that has a code', async () => {
    const isError = (code: string, message: RegExp) => error =>
      error instanceof AreError && error.code === code && message.test(error.message)
    const thrower = lab.file('thrower.ts', agentSource('start() { throw new Error("oops") }'))
    await assert.rejects(a.result(await a.run(thrower)), isError('conflict', /oops/))
    await assert.rejects(a.run(lab.path('none.ts')), isError('invalid', /does not exist/))
    await assert.rejects(a.send('nobody@b', 1), isError('not-found', /no agent nobody@b/))
    const idle = await a.run(puppetFile)
    await assert.rejects(a.result(idle, { timeoutMs: 1 }), isError('timeout', /still running/))
    await assert.rejects(startPeer({ home: lab.path('a') }), isError('conflict', /already running/))
  })

  it('let their program end once they are stopped', async () => {
    const program = `
      import { startPeer } from ${JSON.stringify(library)}
      const peer = await startPeer(${JSON.stringify({ home: lab.path('c'), name: 'c', ...onLoopback })})
      console.log(JSON.stringify(await peer.result(await peer.run(${JSON.stringify(censusFile)}))))
      await peer.stop()`
    const file = lab.file('program.mjs', program)
    const ran = await promisify(execFile)(process.execPath, [file], { timeout: 50_000 })
    assert.deepEqual({ ...ran }, { stdout: '{"c":0}\n', stderr: '' })
  })
})
