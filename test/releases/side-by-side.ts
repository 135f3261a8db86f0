// Run before each release: `OLDER_ARE=CHECKOUT npx mocha test/releases/side-by-side.ts`.
// It is in neither suite, since they have no older checkout.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'
import { release } from '../../node/release.ts'
import { connected, eventually, onLoopback, type PeerProcess } from '../end-to-end/processes.ts'
import { useLab } from '../end-to-end/scene.ts'
import { hasNotes } from './stories/agents.ts'
import { agentFile, order, run } from './story.ts'

const checkout = process.env.OLDER_ARE
assert.ok(checkout, 'Set OLDER_ARE to a built checkout of an older release.')
const olderRelease = JSON.parse(readFileSync(resolve(checkout, 'package.json'), 'utf8')).version

describe(`this release beside ${olderRelease}`, () => {
  const lab = useLab()
  let elder: PeerProcess
  let young: PeerProcess
  let late: PeerProcess

  const older = (name: string) =>
    Object.assign(lab.peer(name), { program: resolve(checkout, 'dist', 'are.js') })
  const join = async (peer: PeerProcess, inviter: PeerProcess, ...flags: string[]) => {
    const { token } = await inviter.json('invite', ...flags)
    return peer.up('--name', peer.name, '--join', token, ...onLoopback)
  }

  before('each joins by an invitation of the other', async () => {
    elder = await older('elder').up('--name', 'elder', ...onLoopback)
    young = await join(lab.peer('young'), elder, '--admin')
    late = await join(older('late'), young)
    await connected([elder, young, late])
  })

  it("knows the other's version", async () => {
    const versionAt = async (peer, name) =>
      (await peer.client.call('peers', {})).find(row => row.name === name).version
    assert.equal(await versionAt(elder, 'young'), release)
    assert.equal(await versionAt(young, 'late'), olderRelease)
  })

  it('hands agents over both ways, and their mail and timers follow', async () => {
    for (const [home, host] of [
      [elder, young],
      [young, elder],
    ]) {
      const [agent, friend] = [await run(home, 'keeper'), await run(home, 'keeper')]
      await home.ask(agent, { remindInMs: 3_600_000 })
      await home.ask(friend, { to: agent, inform: [1, 2] })
      await hasNotes(home, agent, [1, 2])
      await home.client.call('move', { agent, peer: host.name })
      await home.ask(friend, { to: agent, inform: [3] })
      await home.ask(agent, { to: friend, inform: ['hello'], checkpoint: true })
      assert.equal((await hasNotes(late, agent, [1, 2, 3])).at, host.name)
      await hasNotes(host, friend, ['hello'])
      await home.client.call('move', { agent, peer: 'late' })
      assert.equal((await home.client.call('inspect', { agent })).timers.length, 1)
      await home.ask(agent, { finish: true })
      assert.deepEqual(await home.result(agent), [1, 2, 3])
      assert.ok((await home.json('trace', agent, '--verify')).verified)
    }
  })

  it("starts a group's agent at the other, and sends it an agent that was upgraded", async () => {
    await run(young, 'keeper', '--at', 'elder', '--group', 'keepers')
    const [member] = await young.json('agents', '--group', 'keepers')
    assert.equal((await young.ask(member.agent, {})).at, 'elder')
    await young.client.call('move', { agent: member.agent, peer: 'young' })
    await young.json('upgrade', member.agent, agentFile('keeper-two'))
    await young.client.call('move', { agent: member.agent, peer: 'elder' })
    assert.equal((await hasNotes(young, member.agent, ['was version 0'])).at, 'elder')
  })

  it('searches the other by words and by example, and fetches from it', async () => {
    for (const [asker, holder] of [
      [elder, young],
      [young, elder],
    ]) {
      const name = `sign-${holder.name}`
      const files = { 'index.js': `module.exports = text => text + ' from ${holder.name}'` }
      await holder.client.call('add', { paths: [lab.package(name, { name }, files)] })
      const examples = [`"hi" => "hi from ${holder.name}"`]
      for (const question of [{ words: name }, { examples }]) {
        const { results, missed } = await asker.client.call('search', question)
        assert.deepEqual([results[0]?.name, missed], [name, []])
      }
      const { from } = await asker.json('get', name, '--out', lab.path(`got-${name}`))
      assert.equal(from, holder.name)
    }
  })

  it('takes over a home that was killed with an agent on its way out', async () => {
    const agent = await run(late, 'keeper')
    await order(late, agent, { note: 'before' })
    elder.signal('SIGSTOP')
    await late.client.call('send', { agent, content: { go: 'elder' } })
    await eventually('the hand-over to begin', async () =>
      (await late.client.call('agents', {})).some(row => row.state === 'migrating'),
    )
    await late.client.call('send', { agent, content: { note: 'meanwhile' } })
    await late.kill()
    elder.signal('SIGCONT')
    late.program = distFile('are.js')
    await late.up()
    const { at } = await hasNotes(late, agent, ['before', 'arrived at elder', 'meanwhile'])
    assert.equal(at, 'elder')
    assert.ok(!(await late.residents()).includes(agent))
  })

  it('leaves a home that the other opens whole, or refuses by name', async () => {
    const agent = await young.launch(agentFile('keeper'))
    await young.ask(agent, { note: 'kept' })
    await young.kill('SIGTERM')
    young.program = elder.program
    await young.up().catch(error => {
      assert.match(error.message, /has format \d+.*Upgrade ARE\. Nothing was changed/)
      young.program = distFile('are.js')
      return young.up()
    })
    await hasNotes(young, agent, ['kept'])
  })
})
