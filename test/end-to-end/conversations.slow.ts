import assert from 'node:assert/strict'
import { fileURLToPath } from 'node:url'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

const example = (path: string) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url))

describe('the examples of conversations, on real peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let server: string
  before(async () => {
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    server = await a.launch(example('registry/server.ts'), { name: 'registry' })
  })

  const inspect = (home: PeerProcess, agent: string) => home.client.call('inspect', { agent })

  it('registers and unregisters three clients on different peers', async () => {
    const clients = await Promise.all(
      [a, b, c].map(async peer => {
        const args = { server, service: `printing at ${peer.name}`, stayMs: 200 }
        const agent = await peer.launch(example('registry/client.ts'), { args })
        assert.equal(await peer.result(agent), 'OK')
        return { agent, service: args.service }
      }),
    )

    const lists = await eventually('six changes', async () => {
      const emitted = await a.emitted(server)
      return emitted.length === 6 && emitted
    })
    const everListed = new Map(lists.flat().map(entry => [entry.agent, entry]))
    assert.deepEqual(
      clients.map(({ agent }) => everListed.get(agent)),
      clients,
    )
    assert.deepEqual(lists.at(-1), [])
  })

  it('answers `are send` with a reply, a not-understood or a sorry', async () => {
    const send = (word: string, content: string) =>
      ['send', server, '--performative', word, '--content', content, '--wait'] as const
    assert.deepEqual(await b.json(...send('register', '"faxing"')), {
      performative: 'reply',
      sender: server,
      content: 'OK',
      ontology: 'registration',
    })
    await b.refuses(1, /not-understood.*ontology "registration"/, ...send('register', '3'))
    await b.refuses(1, /sorry.*start with: register, unregister/, ...send('dance', '3'))
    await b.refuses(1, /sorry from CLAgent@a/, 'send', 'CLAgent@a', '--performative', 'x', '--wait')
  })

  it('sells to a bidder that moves after its bid, and whose new peer is then killed', async () => {
    const bidder = example('auction/bidder.ts')
    const ann = await b.launch(bidder, { name: 'ann', args: { purse: 30, moveTo: 'c' } })
    const bob = await a.launch(bidder, { name: 'bob', args: { purse: 20 } })
    const cy = await b.launch(bidder, { name: 'cy', args: { purse: 5 } })
    // The bidding stays open until bob has spoken.
    await a.client.call('suspend', { agent: bob })
    const args = { lot: 'vase', reserve: 10, bidders: [ann, bob, cy] }
    const auctioneer = await a.launch(example('auction/auctioneer.ts'), { args })
    await eventually('ann to move', async () => (await b.emitted(ann)).includes('waiting at c'))
    await eventually('her bid to be in', async () => {
      const [selling] = (await inspect(a, auctioneer)).conversations
      return JSON.stringify(selling?.data ?? '').includes('"price":30')
    })
    const shown = await b.are('inspect', ann)
    assert.match(shown.stdout, new RegExp(`bidding\trespondent\tproposed\t\\S+\t${auctioneer}`))

    await c.kill('SIGKILL')
    await a.client.call('resume', { agent: bob })
    await eventually('the award', async () => {
      return (await inspect(a, auctioneer)).conversations[0]?.state === 'awarded'
    })
    await c.up()

    assert.deepEqual(await a.result(auctioneer), {
      accepted: [{ bidder: ann, proposal: { price: 30 }, result: { paid: 30, collectedAt: 'c' } }],
      rejected: [{ bidder: bob, proposal: { price: 20 } }],
      absent: [{ bidder: cy, reason: 'It is too dear.' }],
    })
    await connected([a, b, c])
    const [winner, loser] = [await inspect(b, ann), await inspect(a, bob)]
    assert.deepEqual(winner.data, { purse: 0, moveTo: 'c', won: ['vase'] })
    assert.deepEqual(loser.data, { purse: 20, won: [] })
    assert.deepEqual([winner.conversations, loser.conversations], [[], []])
  })

  it('lets `are send` go on with a conversation', async () => {
    const counting = `const counting = respondent({
      start: { count: talk => { talk.reply({ performative: 'agree' }); talk.enter('on', 0) } },
      states: { on: { timeoutMs: Infinity, on: {
        add: (talk, { content }) => talk.reply({ performative: 'inform', content: talk.data += content }),
      } } },
    })`
    const imports = `import { respondent } from 'are-agents/agent'; ${counting}`
    const file = lab.file('counter.ts', agentSource('static conversations = { counting }', imports))
    const agent = await a.launch(file)
    const opened = await b.json('send', agent, '--performative', 'count', '--wait')
    const add = ['send', agent, '--performative', 'add', '--content', '2', '--wait']
    const within = [...add, '--conversation', opened.conversationId]

    assert.equal((await b.json(...within)).content, 2)
    await a.refuses(1, /sorry/, ...within)
    assert.equal((await b.json(...within)).content, 4)
  })
})
