import assert from 'node:assert/strict'
import { cpSync, rmSync } from 'node:fs'
import { connected, eventually, onLoopback, type PeerProcess } from './processes.ts'
import { puppetFile, useLab } from './scene.ts'

const rollbacksAt = async (peer: PeerProcess) =>
  (await peer.client.call('audit', {})).filter(({ kind }) => kind === 'rollback')

const warningOf = async (peer: PeerProcess) =>
  (await peer.client.call('doctor', {})).findings.find(({ topic }) => topic === 'rollback')

describe('real peers that go back in time', function () {
  this.timeout(180_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })
  beforeEach(() => connected([a, b]))

  it('a home that is put back finds out, drops no mail, and leaves one copy of each agent', async () => {
    const [listener, mover] = [await a.launch(puppetFile), await b.launch(puppetFile)]
    await b.kill('SIGTERM')
    cpSync(b.home, lab.path('copy'), { recursive: true })
    await b.up()
    assert.equal(await warningOf(b), undefined)
    for (const note of [1, 2, 3]) await b.ask(listener, { note })
    await b.client.call('move', { agent: mover, peer: 'a' })
    await b.kill()

    rmSync(b.home, { recursive: true })
    cpSync(lab.path('copy'), b.home, { recursive: true })
    await b.up()
    for (const note of [4, 5, 6, 7]) await b.ask(listener, { note })

    assert.deepEqual((await a.ask(listener, {})).notes, [1, 2, 3, 4, 5, 6, 7])
    for (const peer of [a, b]) assert.equal((await peer.ask(mover, {})).at, 'a')
    assert.match((await warningOf(b))!.message, /b has gone back in time: a knows/)
    await eventually("a's audit", async () => (await rollbacksAt(a)).length > 0)
    for (const peer of [a, b]) assert.equal((await rollbacksAt(peer))[0]!.peer, 'b')
  })

  it('a second live copy is refused with the way out, and the first works after a rehearsal', async () => {
    const [own, far] = [await b.launch(puppetFile), await a.launch(puppetFile)]
    await b.client.call('backup', { file: lab.path('b.backup') })
    await b.ask(own, { note: 'after the backup' })
    const rehearsal = lab.peer('b')
    await rehearsal.json('restore', lab.path('b.backup'))
    const elsewhere = [...onLoopback, '--api', '127.0.0.1:0']

    const refusal = await rehearsal.up(...elsewhere).then(
      () =>
        eventually('the refusal', async () => (await rehearsal.client.call('status', {})).problem),
      error => error.message,
    )
    assert.match(refusal, /Another copy of this home is already running.*are backup --verify/)
    await rehearsal.kill()
    assert.equal((await a.ask(own, {})).at, 'b')
    assert.match((await rollbacksAt(b)).at(-1)!.reason, /A second copy/)

    await b.kill('SIGTERM')
    await rehearsal.up()
    assert.deepEqual((await rehearsal.ask(own, {})).notes, [])
    await rehearsal.ask(far, { note: 'rehearsed' })
    await rehearsal.kill()
    await b.up()

    await b.ask(far, { note: 'real' })
    await b.ask(own, { go: 'a' })
    await b.finds(own, 'a')
    await b.client.call('move', { agent: await b.launch(puppetFile), peer: 'a' })
    assert.deepEqual((await b.ask(own, {})).notes, ['after the backup'])
    assert.deepEqual((await a.ask(far, {})).notes, ['rehearsed', 'real'])
  })

  it('a restored home gives one answer for an agent that ended after the backup', async () => {
    const agent = await a.launch(puppetFile)
    await a.client.call('move', { agent, peer: 'b' })
    await a.client.call('backup', { file: lab.path('a.backup') })
    await a.ask(agent, { finish: 42 })
    assert.equal(await a.result(agent), 42)
    await a.kill()

    a = lab.peer('a')
    await a.json('restore', lab.path('a.backup'))
    await a.up()

    const outcome: any = await a.client.call('result', { agent, wait: true })
    assert.match(outcome.error, /ended at b, and its outcome was lost/)
    const row = (await a.client.call('agents', {})).find(row => row.agent === agent)
    const { ended } = await a.client.call('where', { agent })
    const page = await a.client.call('events', { agent })
    assert.deepEqual([outcome.ended, row?.state, ended, page.ended], [true, 'ended', true, true])
  })

  it("a peer that knows it is revoked runs its own agents, and no other home's", async () => {
    const [guest, own] = [await a.launch(puppetFile), await b.launch(puppetFile)]
    await a.client.call('move', { agent: guest, peer: 'b' })

    await a.client.call('revoke', { peer: 'b' })
    await eventually('b to hear of it', async () => (await b.client.call('status', {})).problem)
    await a.client.call('recover', { agent: guest })

    const sent = b.client.call('send', { agent: guest, content: {}, wait: true, timeoutMs: 2000 })
    assert.notEqual(((await sent.catch(error => error)) as any).performative, 'inform')
    const row = (await b.client.call('agents', {})).find(row => row.agent === guest)
    assert.equal(row?.hindrance, 'stranger')
    assert.equal((await a.ask(guest, {})).at, 'a')
    assert.equal((await b.ask(own, {})).at, 'b')
  })
})
