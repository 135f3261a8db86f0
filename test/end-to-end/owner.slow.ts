import assert from 'node:assert/strict'
import { statSync } from 'node:fs'
import { eventually, onLoopback, type PeerProcess } from './processes.ts'
import { puppetFile, useLab } from './scene.ts'

describe("an owner's commands", () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let agent: string
  let key: string
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    agent = await a.launch(puppetFile)
    await a.ask(agent, { emit: 'an event', log: 'a line' })
    key = lab.path('owner.key')
    await a.json('owner', 'export', key)
  })

  it('export the key to a new private file only', async () => {
    assert.equal(statSync(key).mode & 0o777, 0o600)
    await a.refuses(1, /exists already/, 'owner', 'export', key)
  })

  it("are refused and recorded at another owner's peer", async () => {
    const names = ['result', 'events', 'logs', 'trace', 'checkpoints', 'recover', 'renew'] as const
    for (const name of [...names, 'inspect', 'suspend'] as const) {
      await assert.rejects(b.client.call(name, { agent }), /belongs to another owner/, name)
    }
    await b.refuses(1, /are owner import/, 'kill', agent)

    const entries = (await a.json('audit')).filter(entry => entry.kind === 'refusal')
    assert.deepEqual(
      entries.map(entry => [entry.peer, entry.agent]),
      Array(10).fill(['b', agent]),
    )
  })

  it('work there once the key is imported', async () => {
    await b.refuses(1, /does not hold a key/, 'owner', 'import', puppetFile)

    const { actsFor } = await b.json('owner', 'import', key)

    assert.deepEqual(actsFor[0].peers, ['a'])
    assert.deepEqual(await b.emitted(agent), ['an event'])
    assert.match((await b.are('logs', agent)).stdout, /a line/)
    assert.deepEqual((await b.client.call('renew', { agent })).renewed, [agent])
    await b.client.call('suspend', { agent })
    assert.equal((await b.client.call('inspect', { agent })).state, 'suspended')
    await b.client.call('resume', { agent })
    const result = b.json('result', agent, '--wait')
    await a.ask(agent, { finish: 42 })
    assert.deepEqual(await result, { agent, result: 42 })
  })

  it('work at a new peer that was given the key before its first start', async () => {
    const laptop = lab.peer('laptop')
    await laptop.json('owner', 'import', key)
    const { token } = await a.client.call('invite', {})
    await laptop.up('--name', 'laptop', '--join', token, ...onLoopback)
    const other = await a.launch(puppetFile)

    await laptop.client.call('kill', { agent: other })

    await assert.rejects(laptop.result(other), /was killed/)
    assert.deepEqual((await a.client.call('owner', {})).peers, ['a', 'laptop'])
  })

  it('show every budget at a peer to its user, and to a visitor only their own', async () => {
    const visitor = await a.launch(puppetFile)
    await a.client.call('move', { agent: visitor, peer: 'b' })
    await a.ask(visitor, {})

    const [own, remote] = await Promise.all([b.are('credits'), a.json('credits', '--at', 'b')])

    assert.match(own.stdout, /^a\S*\s+member\s+\d+ of 300000\s+500\/s\s+1 of 20000\s.*cpu \d+/m)
    assert.match(own.stdout, /^b\s+owner\s+free/m)
    assert.deepEqual(
      remote.accounts.map(({ peers, agents }) => [peers[0], agents]),
      [['a', 1]],
    )
    await a.refuses(1, /No peer is named z/, 'credits', '--at', 'z')
  })

  it('renew an agent that is out of hops, which then goes on', async () => {
    const { agent } = await a.json('run', puppetFile, '--max-hops', '1', '--expires', '600')
    await a.ask(agent, { go: 'b' })
    await a.ask(agent, { go: 'a' })
    const { error } = (await a.client.call('result', { agent, wait: true })) as any
    assert.match(error, /all its 1 hops\. `are renew`/)

    const { stdout } = await a.are('renew', agent, '--max-hops', '5', '--expires', '3600')
    await a.client.call('retry', { agent })

    assert.match(stdout, /^Renewed 1 agent: expires \S+Z; 5 hops in all\./)
    await eventually('its return', async () => (await a.emitted(agent)).includes('arrived at a'))
    assert.equal((await a.client.call('inspect', { agent })).hopsLeft, 3)
  })
})
