import assert from 'node:assert/strict'
import { exportOwner, seedOwner } from '../../node/home/owner-file.ts'
import { eventually, Lab, onLoopback, type PeerProcess } from './processes.ts'

describe('membership, from the command line', () => {
  const lab = new Lab()
  let a: PeerProcess
  let b: PeerProcess
  let echo: string
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    echo = lab.file(
      'echo.ts',
      `import { RootAgent } from 'are-agents/agent'
      export default class Echo extends RootAgent {
        start(peer) { this.go(peer, 'stay') }
        stay() {}
        onMessage(message) { this.reply(message, { performative: 'inform', content: message.content }) }
      }`,
    )
  })
  after(() => lab.close())

  it('gives a reinstalled machine its name, and numbers that the old one never used', async () => {
    const old = await b.launch(echo, { args: 'a' })
    await b.finds(old, 'a')
    assert.equal(await b.ask(old, 'before'), 'before')
    await b.kill()
    const { token } = await a.json('invite', '--replace', 'b')
    await exportOwner(b.client.home, lab.path('owner.key'))
    b = lab.peer('b')
    await seedOwner(b.client.home, lab.path('owner.key'))
    await b.up('--name', 'b', '--join', token, ...onLoopback)
    // The agent remembers the old desk's letters, and would drop a repeated number.
    assert.equal(await b.ask(old, 'after'), 'after')
    const fresh = await b.launch(echo, { args: 'a' })
    assert.notEqual(fresh, old)
    await b.finds(fresh, 'a')
    const [seen] = await a.json('peers')
    const { owner } = await b.client.call('owner', {})
    assert.deepEqual(seen, {
      ...seen,
      peerId: b.ready.peerId,
      level: 'member',
      admin: false,
      owner,
    })
  })

  it('does not leave lightly, and says at the next start that it has left', async () => {
    await b.refuses(1, /own agents are at other peers: Echo\d+@b.*are move AGENT b/, 'leave')
    await a.refuses(1, /holds agents of other peers.*last admin.*are promote/s, 'leave')
    await a.json('promote', 'b')
    const left = await a.json('leave', '--force')
    assert.deepEqual([left.told, left.warnings.length, await a.exited()], [['b'], 1, 0])
    assert.deepEqual(await b.client.call('peers', {}), [])
    await a.up()
    await eventually('the notice', () => /a has left the network\..*--join TOKEN/.test(a.log))
    await a.refuses(1, /a has left the network/, 'status')
    await a.kill()
  })

  it('tells a revoked peer why, records it, and stops its agents until the host ends them', async () => {
    const { token } = await b.client.call('invite', { admin: true })
    const c = await lab.peer('c').up('--name', 'c', '--join', token, ...onLoopback)
    const stray = await b.launch(echo, { args: 'c' })
    await b.finds(stray, 'c')
    await c.json('revoke', 'b')
    await eventually('b to log why', () => /b was revoked by c/.test(b.log))
    await b.refuses(1, /b was revoked by c/, 'status')
    const audit = await c.client.call('audit', {})
    assert.ok(audit.some(it => it.kind === 'membership' && it.reason === 'b was revoked by c.'))
    assert.match((await c.are('agents')).stdout, /@b\t.*its owner is no longer a member/)
    await c.json('kill', stray)
    assert.ok(!(await c.residents()).includes(stray))
    assert.deepEqual([...a.errors, ...b.errors, ...c.errors], [])
  })
})
