import assert from 'node:assert/strict'
import { statSync } from 'node:fs'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { puppetFile, useLab } from './scene.ts'

describe('losing a machine', function () {
  this.timeout(120_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })
  beforeEach(() => connected([a, b]))

  async function puppetAtB() {
    const agent = await a.launch(puppetFile)
    await a.client.call('move', { agent, peer: 'b' })
    return agent
  }

  it('`down --evacuate` first sends the guests home', async () => {
    const agent = await puppetAtB()
    await a.ask(agent, { note: 'at b' })
    assert.equal((await b.json('down', '--evacuate')).evacuated, 1)
    assert.equal(await b.exited(), 0)
    assert.deepEqual(await a.ask(agent, {}), { at: 'a', notes: ['at b'] })
    await b.up()
  })

  it('`recover` restarts an agent from its checkpoint, and the old copy ends when its peer is back', async () => {
    const agent = await puppetAtB()
    await a.ask(agent, { note: 'kept', checkpoint: true })
    await eventually('the checkpoint to come home', async () => {
      const checkpoints = await a.client.call('checkpoints', { agent })
      return checkpoints.some(({ cause }) => cause === 'requested')
    })
    const listed = await a.json('checkpoints', agent)
    const [first, second] = listed.filter(({ cause }) => cause !== 'latest')
    assert.deepEqual([first.cause, second.cause, second.peer], ['launch', 'requested', 'b'])
    await a.ask(agent, { note: 'kept unasked' })
    await eventually('its last state to come home', async () => {
      const checkpoints = await a.client.call('checkpoints', { agent })
      return checkpoints.at(-1).turns > second.turns
    })
    await a.refuses(1, /is not lost: b has it/, 'recover', agent)

    await b.kill()
    await a.misses(b)
    const { status, stderr } = await a.are('recover', agent)
    assert.equal(status, 0)
    assert.match(stderr, /may repeat/)
    assert.deepEqual(await a.ask(agent, {}), { at: 'a', notes: ['kept', 'kept unasked'] })

    await b.up()
    await eventually('the old copy to end', async () => !(await b.residents()).includes(agent))
    assert.deepEqual(await b.ask(agent, {}), { at: 'a', notes: ['kept', 'kept unasked'] })
  })

  it('a restored peer has its packages and agents, but revives none that moved on', async () => {
    const stayer = await a.launch(puppetFile)
    const mover = await a.launch(puppetFile)
    await a.ask(stayer, { note: 'backed up' })
    await a.client.call('add', { paths: [lab.package('kept', { name: 'kept' })] })
    const file = lab.path('a.backup')
    await a.json('backup', file)
    assert.equal(statSync(file).mode & 0o777, 0o600)
    await a.refuses(1, /exists already/, 'backup', file)
    await a.ask(mover, { note: 'after the backup', go: 'b' })
    await a.finds(mover, 'b')
    await a.kill()
    await b.kill()

    const { peerId } = a.ready
    a = lab.peer('a')
    await a.json('restore', file)
    await a.up()
    assert.equal(a.ready.peerId, peerId)
    await a.client.call('get', { name: 'kept', out: lab.path('kept-again') })
    const held = (await a.client.call('agents', {})).filter(row => row.held).map(row => row.agent)
    assert.ok(held.includes(stayer) && held.includes(mover), `only ${held} wait for b's word`)

    await b.up()
    assert.deepEqual(await a.ask(stayer, {}), { at: 'a', notes: ['backed up'] })
    assert.deepEqual(await a.ask(mover, {}), { at: 'b', notes: ['after the backup'] })
    assert.ok(!(await a.residents()).includes(mover))
    assert.deepEqual((await a.client.call('search', { words: 'kept' })).visited, ['a', 'b'])
    assert.ok(![stayer, mover].includes(await a.launch(puppetFile)))
  })
})
