import assert from 'node:assert/strict'
import { eventually, Lab, onLoopback, type PeerProcess } from './processes.ts'

describe('a name that two admins gave out apart', () => {
  const lab = new Lab()
  after(() => lab.close())

  async function admit(admin: PeerProcess): Promise<PeerProcess> {
    const { token } = await admin.client.call('invite', {})
    return lab.peer('lab').up('--name', 'lab', '--join', token, ...onLoopback)
  }

  it('stays with one peer, whose mail and agents are not taken for those of the other', async () => {
    const [a, b] = await lab.network('a', 'b')
    const file = lab.file(
      'echo.ts',
      `import { RootAgent } from 'are-agents/agent'
      export default class Echo extends RootAgent {
        start() {}
        onMessage(message) { this.reply(message, { performative: 'inform', content: message.content }) }
      }`,
    )
    await a.client.call('promote', { peer: 'b' })
    await eventually('b to be an admin', async () => (await b.client.call('status', {})).admin)
    const echo = await b.launch(file)
    await b.kill()
    const winner = await admit(a)
    await a.kill()
    winner.signal('SIGSTOP')

    await b.up()
    const loser = await admit(b)
    for (const word of ['one', 'two']) assert.equal(await loser.ask(echo, word), word)
    const losers = await loser.launch(file)
    assert.equal(await b.ask(losers, 'three'), 'three')

    winner.signal('SIGCONT')
    await eventually('the loser to be told', () => /lab lost its name/.test(loser.log))
    await eventually('the winner to hear of it', () => /lab lost its name/.test(winner.log))
    assert.equal(await winner.ask(echo, 'four'), 'four')
    const winners = await winner.launch(file)
    assert.notEqual(winners, losers)
    assert.equal(await b.ask(winners, 'five'), 'five')
    const peers = await b.client.call('peers', {})
    assert.equal(peers.find(({ name }) => name === 'lab')?.peerId, winner.ready.peerId)
  })
})
