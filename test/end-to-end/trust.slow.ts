import assert from 'node:assert/strict'
import { connected, onLoopback, type PeerProcess } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

describe('what other peers can do with your agents', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    const { token } = await a.client.call('invite', { level: 'guest' })
    await connected([a, b, await lab.peer('g').up('--name', 'g', '--join', token, ...onLoopback)])
  })

  it("keeps an owner's share and packages from an agent that is back, until `are trust`", async () => {
    lab.file('private/key.txt', 'secret')
    await a.json('share', 'private', lab.path('private'), '--level', 'owner')
    await a.json('add', lab.tarball('pad', { name: 'pad' }))
    const source = agentSource(`
      start() { this.go('b', 'away') }
      away() { this.go('a', 'back') }
      back() { this.emit('back') }
      async onMessage(message) {
        const tried = call => call.then(() => 'done', error => error.message)
        const content = [
          await tried(this.use('files').read('private', 'key.txt')),
          await tried(this.use('warehouse').remove('pad')),
        ]
        this.reply(message, { performative: 'inform', content })
      }`)
    const { agent } = await a.json('run', lab.file('errand.ts', source), '--name', 'Errand')
    await a.client.call('events', { agent, wait: true })

    const refusals = await a.ask(agent, {})

    for (const refusal of refusals)
      assert.match(refusal, /its route includes b\..*are trust Errand@a/)
    const audited = async (kind: string) =>
      (await a.client.call('audit', {})).filter(it => it.kind === kind && it.agent === agent)
    assert.deepEqual(
      (await audited('refusal')).map(({ reason }) => reason),
      refusals,
    )
    const { stdout } = await a.are('inspect', agent)
    assert.match(stdout, /route +b \(member\)\nlevel +member at a, lowered by b\n/)

    await b.refuses(1, /Only its home/, 'trust', agent)
    assert.deepEqual(await a.json('trust', agent), { agent, cleared: ['b'] })
    assert.deepEqual(await a.ask(agent, {}), ['done', 'done'])
    assert.equal((await audited('membership')).length, 1)
  })

  it('gives the arguments of `--at all` to no guest unless asked, and says so', async () => {
    const file = lab.file('echo.ts', agentSource('start({ token }) { this.finish(token) }'))
    const run = (at: string) =>
      a.are('run', file, '--at', at, '--args', '{token: "t"}', '--wait', '--json')
    const peersIn = ({ stdout }) => JSON.parse(stdout).agents.map(({ peer }) => peer)

    const all = await run('all')

    assert.deepEqual([peersIn(all), JSON.parse(all.stdout).guestsLeftOut], [['a', 'b'], ['g']])
    assert.match(all.stderr, /leaves out guests.*: g\. .*all\+guests/)
    for (const at of ['all+guests', 'ALL,g'])
      assert.deepEqual(peersIn(await run(at)), ['a', 'b', 'g'])
  })
})
