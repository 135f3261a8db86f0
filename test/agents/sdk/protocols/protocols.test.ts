import assert from 'node:assert/strict'
import {
  contractNet,
  converse,
  fipaQuery,
  fipaRequest,
  fipaSubscribe,
  RootAgent,
  signal,
  step,
} from '../../../../agents/sdk/index.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** Starts the machine that it is told to, emits the outcome, and cancels on any message. */
class Client extends RootAgent<any> {
  static conversations = {
    request: fipaRequest.initiator({ timeoutMs: 5 * second }),
    query: fipaQuery.initiator({ performative: 'query-if' }),
    subscribe: fipaSubscribe.initiator<any>({
      notified: ({ agent }, { content }) => agent.emit(content),
    }),
    tender: contractNet.initiator<any>({
      timeoutMs: 5 * second,
      workTimeoutMs: 20 * second,
      choose: bids => bids.filter(({ proposal }) => proposal >= 10),
    }),
  }

  start([machine, to, input]) {
    this.state.id = converse(this, Client.conversations[machine], { to, input, onEnd: 'ended' })
  }

  ended({ id: _, ...outcome }) {
    this.emit(outcome)
  }

  onMessage() {
    signal(this, this.state.id, 'cancel')
  }
}

class Server extends RootAgent<any> {
  static conversations = {
    request: fipaRequest.respondent<any>({
      timeoutMs: minute,
      serve(duty, { content }) {
        if (content === 'no') duty.refuse('Not today.')
        else if (content === 'now') duty.inform('done')
        else duty.agent.after(content, 'worked', duty.id)
      },
      dropped: ({ agent }) => agent.emit('dropped'),
    }),
    query: fipaQuery.respondent<any>({ serve: (duty, query) => duty.inform(query.performative) }),
    subscribe: fipaSubscribe.respondent<any>({
      subscribed(subscription, { content }) {
        if (content === 'secrets') subscription.refuse('Not for you.')
        else subscription.inform('welcome')
      },
      wants: (topic, news) => news.startsWith(topic),
    }),
  }

  worked(id) {
    signal(this, id, 'inform', 'done later')
  }

  onMessage({ performative, content }) {
    if (performative === 'publish') signal(this, Server.conversations.subscribe, 'inform', content)
  }
}

class Bidder extends RootAgent<any> {
  static conversations = {
    bidding: contractNet.respondent<any>({
      bid(call) {
        const { price, thinksMs } = call.agent.state
        if (thinksMs) call.agent.after(thinksMs, 'thought', call.id)
        else if (price) call.propose(price)
        else call.refuse('No money.')
      },
      perform(duty, { task }) {
        if (duty.agent.state.work === 'fails') duty.fail('It broke.')
        else if (duty.agent.state.work !== 'hangs') duty.inform(`${task} done`)
      },
      dropped: ({ agent }, { proposal }) => agent.emit(`dropped ${proposal}`),
    }),
  }

  start(state) {
    this.state = state
  }

  thought(id) {
    signal(this, id, 'propose', this.state.price)
  }
}

async function served() {
  const scene = await network('a', 'b')
  const server = scene.b.launch(Server)
  const begin = (machine, input) => scene.a.launch(Client, [machine, server, input])
  const open = () => scene.b.core.conversations.table.count(`${server}#1`)
  return { ...scene, server, begin, open }
}

describe('FIPA request and query', () => {
  it('end with the result, the refusal or the timeout', async () => {
    const { world, a, begin } = await served()
    const clients = [
      ...['now', 'no', 3000, 30_000].map(it => begin('request', it)),
      begin('query', 1),
    ]

    await world.run(minute)

    const [now, no, soon, slow, query] = clients.flatMap(client => a.eventsOf(client))
    assert.deepEqual(
      [now, no, soon, query],
      [
        { result: 'done' },
        { error: 'Not today.' },
        { result: 'done later' },
        { result: 'query-if' },
      ],
    )
    assert.match(slow.error, /timed out in "agreed"/)
  })

  it('agree first only with a sender that names the protocol', async () => {
    const { world, a, server } = await served()
    const answers = [a.tell(server, 100), a.tell(server, 100, { protocol: 'fipa-request' })]
    await world.run(second)
    assert.deepEqual(
      answers.map(list => list.map(({ performative }) => performative)),
      [['inform'], ['agree', 'inform']],
    )
  })

  it('can be cancelled, which the respondent hears of', async () => {
    const { world, a, b, server, begin, open } = await served()
    const client = begin('request', 30_000)
    await world.run(second)

    a.tell(client, 'cancel')
    await world.run(second)

    assert.deepEqual(a.eventsOf(client), [{ error: 'It was cancelled.' }])
    assert.deepEqual([b.eventsOf(server), open()], [['dropped'], 0])
  })
})

describe('FIPA subscribe', () => {
  it('notifies each subscriber of its topic, until it cancels or ends', async () => {
    const { world, a, server, begin, open } = await served()
    const [sport, all, spy] = ['sport', '', 'secrets'].map(topic => begin('subscribe', topic))
    const publish = async news => {
      await world.run(10 * minute)
      a.tell(server, news, { performative: 'publish' })
      await world.run(second)
    }

    await publish('sport 1')
    await publish('weather')
    a.tell(sport, 'cancel')
    await publish('sport 2')
    await a.order(all, 'kill')
    await world.run(second)

    assert.deepEqual(a.eventsOf(sport), ['welcome', 'sport 1', { result: undefined }])
    assert.deepEqual(a.eventsOf(all), ['welcome', 'sport 1', 'weather', 'sport 2'])
    assert.deepEqual(a.eventsOf(spy), [{ error: 'Not for you.' }])
    assert.equal(open(), 0)
  })

  it('gives `are send` one notification, and keeps nothing for it', async () => {
    const publishing = fipaSubscribe.respondent()
    const message = { sender: 'User@a', performative: 'subscribe' }

    const { conversation } = await step(publishing, undefined, { message })
    const notified = await step(publishing, conversation, { signal: 'inform', payload: 'news' })

    assert.equal(conversation?.timeoutMs, 60 * minute)
    assert.deepEqual([notified.sent[0].content, notified.conversation], ['news', undefined])
  })
})

describe('FIPA contract net', () => {
  it('accounts for every partner once', async () => {
    const { world, a, b } = await network('a', 'b')
    const bidders = [
      { price: 10 },
      { price: 11, work: 'fails', thinksMs: second },
      { price: 12, work: 'hangs' },
      { price: 5 },
      { price: 0 },
      { price: 99, thinksMs: 8 * second },
    ].map(state => b.launch(Bidder, state))
    const [good, failing, hanging, low, broke, late] = bidders
    const silent = b.launch(Listener)
    const client = a.launch(Client, ['tender', [...bidders, silent], 'painting'])

    await world.run(2 * minute)

    const [{ result }, ...more] = a.eventsOf(client)
    assert.deepEqual(more, [])
    assert.deepEqual(result, {
      accepted: [
        { bidder: good, proposal: 10, result: 'painting done' },
        { bidder: failing, proposal: 11, error: 'It broke.' },
        { bidder: hanging, proposal: 12, error: `${hanging} did not report in time.` },
      ],
      rejected: [{ bidder: low, proposal: 5 }],
      absent: [
        { bidder: broke, reason: 'No money.' },
        { bidder: late, reason: `${late} made no proposal in time.` },
        { bidder: silent, reason: `${silent} made no proposal in time.` },
      ],
    })
    assert.deepEqual(
      bidders.flatMap(bidder => b.eventsOf(bidder)),
      ['dropped 12', 'dropped 5', 'dropped 99'],
    )
  })

  it('can be stepped without a peer, and a step leaves what it was given alone', async () => {
    const { tender } = Client.conversations
    const called = await step(tender, undefined, { to: ['x@a', 'y@a'], input: 'task' })
    const bid = (before, sender, content) =>
      step(tender, before.conversation, { message: { sender, performative: 'propose', content } })

    const awarded = await bid(await bid(called, 'x@a', 3), 'y@a', 12)

    assert.deepEqual(called.conversation.data.bids, [])
    assert.equal(awarded.conversation.state, 'awarded')
    assert.deepEqual(
      awarded.sent.map(({ receiver, performative }) => `${performative} ${receiver}`),
      ['reject-proposal x@a', 'accept-proposal y@a'],
    )
  })
})
