import assert from 'node:assert/strict'
import { z } from 'zod'
import { converse, initiator, RootAgent, respondent, signal } from '../../../../agents/sdk/index.ts'
import { takeSnapshot } from '../../../../node/kernel/lifecycle/snapshot.ts'
import { agentLimits, MiB, minute, second } from '../../../../node/limits.ts'
import { Listener, numbers } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const ordering = initiator<any>({
  start(talk, content) {
    talk.send({ performative: 'order', content })
    talk.enter('waiting')
  },
  states: {
    waiting: { timeoutMs: 10 * second, on: { shipped: (talk, { content }) => talk.end(content) } },
  },
})

class Buyer extends RootAgent {
  static conversations = { ordering }

  start({ to, items = ['book'] }) {
    for (const input of items) converse(this, ordering, { to, input, onEnd: 'ended' })
  }

  ended({ id: _, ...outcome }) {
    this.emit(outcome)
  }
}

/** Holds each order until it is told to ship. */
const holding = respondent<any>({
  start: {
    order: (talk, { content }) => talk.enter('held', content),
    ship: (talk, { content }) => talk.signal(content?.id ?? holding, 'ship', content),
  },
  states: {
    held: {
      timeoutMs: Infinity,
      signals: {
        ship(talk, order) {
          if (order?.fail === talk.data) throw new Error('Out of stock')
          talk.send({ performative: 'shipped', content: talk.data })
          talk.end()
        },
      },
    },
  },
})

class Shop extends RootAgent {
  static conversations = { holding }
}

const idOf = (peer, agent) => `${agent}#${peer.copyOf(agent).born}`
const openAt = (peer, agent) => peer.core.conversations.pack(idOf(peer, agent)).conversations ?? []
const ship = (peer, shop, order?) => peer.tell(shop, order, { performative: 'ship' })

async function orderHeld(items = ['book']) {
  const scene = await network('a', 'b', 'c')
  const shop = scene.b.launch(Shop)
  const buyer = scene.a.launch(Buyer, { to: shop, items })
  await scene.world.run(second)
  return { ...scene, shop, buyer }
}

describe('a conversation', () => {
  it('goes on after both sides have moved and their peers have crashed', async () => {
    const { world, a, b, c, shop, buyer } = await orderHeld(['book', 'pen'])
    await a.order(buyer, 'move', { peer: 'b' })
    await b.order(shop, 'move', { peer: 'c' })
    for (const peer of [b, c]) peer.crash()
    for (const peer of [b, c]) peer.start()

    ship(a, shop)
    await world.run(5 * second)

    assert.deepEqual(a.eventsOf(buyer), [{ result: 'book' }, { result: 'pen' }])
    for (const { disk } of [a, b, c]) {
      const left = [...disk.entries.keys()].filter(key => /^(question|conversation)/.test(key))
      assert.deepEqual(left, [])
    }
  })

  it('times out once and on time, across a move to a peer whose clock is wrong', async () => {
    const { world, a, c, shop, buyer } = await orderHeld()
    c.skewMs = 20 * second
    c.crash()
    c.start()
    await world.run(second)
    await a.order(buyer, 'move', { peer: 'c' })
    c.crash()
    c.start()

    await world.run(7 * second)
    assert.deepEqual(a.eventsOf(buyer), [])
    await world.run(minute)

    const error = `The conversation with ${shop} timed out in "waiting" after 10000 ms.`
    assert.deepEqual(a.eventsOf(buyer), [{ error }])
  })

  it('hears an answer that came in time, though its agent could read it only later', async () => {
    const { world, a, shop, buyer } = await orderHeld()
    await a.order(buyer, 'suspend')
    ship(a, shop)
    await world.run(minute)

    await a.order(buyer, 'resume')
    await world.run(second)

    assert.deepEqual(a.eventsOf(buyer), [{ result: 'book' }])
    assert.equal(a.logOf(buyer), '')
  })

  it('comes back with a checkpoint', async () => {
    class Careful extends Shop {
      onMessage() {
        this.checkpoint()
      }
    }
    const { world, a, b } = await network('a', 'b')
    const shop = b.launch(Careful)
    const buyer = a.launch(Buyer, { to: shop })
    await world.run(second)
    b.tell(shop, 'save')
    await world.run(second)

    await b.recover(shop, b.core.checkpoints.list(shop).at(-1).id)
    ship(b, shop)
    await world.run(second)

    assert.deepEqual(a.eventsOf(buyer), [{ result: 'book' }])
  })

  it('is deaf to a stranger who knows its id', async () => {
    const { world, a, c, shop, buyer } = await orderHeld()
    const { id } = openAt(a, buyer)[0].conversation

    const answers = [{ conversationId: id }, { inReplyTo: id }].flatMap(thread =>
      ['shipped', 'are-timeout'].map(performative =>
        c.tell(buyer, 'a fake', { performative, ...thread }),
      ),
    )
    c.tell(buyer, { receiver: shop }, { performative: 'failure', conversationId: id })
    await world.run(second)
    ship(a, shop)
    await world.run(second)

    assert.deepEqual(
      answers.flat().map(answer => answer.performative),
      Array(4).fill('sorry'),
    )
    assert.deepEqual(a.eventsOf(buyer), [{ result: 'book' }])
  })

  it('is unchanged by a failed turn, as are the others that the turn touched', async () => {
    const { world, a, b, shop, buyer } = await orderHeld(['book', 'pen'])
    const before = openAt(b, shop)

    const answers = ship(a, shop, { fail: 'pen' })
    await world.run(second)

    assert.match(answers[0].content.reason, /Out of stock/)
    assert.deepEqual(openAt(b, shop), before)
    assert.deepEqual(a.eventsOf(buyer), [])
  })

  it('tries a timeout that throws again, and then ends without it', async () => {
    const waiting = initiator<any>({
      start: (talk, failsForMs) => talk.enter('waiting', talk.now + failsForMs),
      states: {
        waiting: {
          timeoutMs: second,
          timeout(talk) {
            if (talk.now < talk.data) throw new Error('Not now')
            talk.end('done')
          },
        },
      },
    })
    class Waiter extends Buyer {
      static conversations: any = { waiting }

      start({ failsForMs, onEnd = 'ended' }: any) {
        converse(this, waiting, { to: [], input: failsForMs, onEnd })
      }

      broken() {
        throw new Error('Nor this')
      }
    }
    const { world, a } = await network('a')
    const passing = a.launch(Waiter, { failsForMs: 15 * second })
    const lasting = a.launch(Waiter, { failsForMs: minute })
    const hopeless = a.launch(Waiter, { failsForMs: minute, onEnd: 'broken' })

    await world.run(2 * minute)

    assert.deepEqual(a.eventsOf(passing), [{ result: 'done' }])
    const error = `The timeout of "waiting" failed 3 times. \`are logs ${lasting}\` says why.`
    assert.deepEqual(a.eventsOf(lasting), [{ error }])
    for (const agent of [passing, lasting, hopeless]) assert.deepEqual(openAt(a, agent), [])
  })

  it('fails at once if its partner ends, or does not exist', async () => {
    const { world, a, b, shop, buyer } = await orderHeld()
    const lost = a.launch(Buyer, { to: 'Nobody9@b' })

    await b.order(shop, 'kill')
    await world.run(3 * second)

    assert.deepEqual(a.eventsOf(buyer), [
      { error: `${shop} ended in the middle of the conversation.` },
    ])
    assert.match(a.eventsOf(lost)[0].error, /Nobody9@b/)
  })

  it('hears the last words of a partner that ends, before it hears of the end', async () => {
    const hasty = respondent<any>({
      start: {
        order(talk) {
          talk.reply({ performative: 'shipped', content: 'x'.repeat(MiB) })
          talk.enter('open')
          talk.agent.finish()
        },
      },
      states: { open: {} },
    })
    class Hasty extends RootAgent {
      static conversations = { hasty }
    }
    const { world, a, b } = await network('a', 'b')
    const buyer = a.launch(Buyer, { to: b.launch(Hasty) })
    await world.run(minute)
    assert.deepEqual(a.eventsOf(buyer).map(Object.keys), [['result']])
  })

  it('can be held with the agent itself, under any spelling of its home', async () => {
    class Loner extends Buyer {
      static conversations = { ordering, holding }

      start() {
        super.start({ to: this.name.replace('@a', '@A') })
        this.after(second, 'ship')
      }

      ship() {
        signal(this, holding, 'ship')
      }
    }
    const { world, a } = await network('a')
    const loner = a.launch(Loner)
    await world.run(2 * second)
    assert.deepEqual(a.eventsOf(loner), [{ result: 'book' }])
  })

  it('is one of several that a program opens under one name', async () => {
    const { world, a } = await network('a')
    const shop = a.launch(Shop)
    const fields = { performative: 'order', conversationId: 'book-trade' }
    const answers = ['book', 'pen'].map(item => a.tell(shop, item, fields))
    ship(a, shop)
    await world.run(second)
    assert.deepEqual(
      answers.map(([answer]) => answer.content),
      ['book', 'pen'],
    )
  })

  it('brings only itself into a turn, among a thousand', async () => {
    const { world, a, b, shop, buyer } = await orderHeld(numbers(1000).map(String))
    await world.until(() => b.core.conversations.table.count(idOf(b, shop)) === 1000)
    const { id, data } = openAt(b, shop)[500].conversation
    const turns = []
    world.on('turnEnds', (_, { input }, { effects }) => turns.push({ input, effects }))

    ship(a, shop, { id })
    await world.until(() => a.eventsOf(buyer).length > 0)

    assert.deepEqual(a.eventsOf(buyer), [{ result: JSON.parse(data) }])
    assert.ok(JSON.stringify(turns).length < 4000)
  })

  it('fails the turn that would store more than the limit', async () => {
    const { world, a } = await network('a')
    const shop = a.launch(Shop)
    const fitting = Math.floor(agentLimits.conversationBytes / (3 * MiB))
    const answers = []
    for (let left = fitting + 1; left > 0; left--) {
      answers.push(a.tell(shop, 'x'.repeat(3 * MiB), { performative: 'order' }))
      await world.run(second)
    }
    assert.equal(openAt(a, shop).length, fitting)
    assert.match(answers.at(-1)[0].content.reason, /over 16 MiB/)
  })

  it('names a misplaced transition as its machine is made', () => {
    const states = { held: { ship() {} } }
    assert.throws(() => respondent<any>({ start: {}, states }), /"held" has "ship".*inside `on`/)
    assert.throws(() => respondent({ start() {} } as any), /lists its opening performatives/)
    assert.throws(() => initiator({} as any), /needs a function `start/)
  })

  it('says what is missing if its machine is not listed', async () => {
    class Forgetful extends Buyer {
      static conversations = {}
    }
    const { world, a } = await network('a')
    const agent = a.launch(Forgetful, { to: 'Shop1@a' })
    await world.run(second)
    assert.match(a.logOf(agent), /not in Forgetful\.conversations/)
  })

  it('makes a snapshot that an older peer refuses, which an ask does not', async () => {
    class Asker extends RootAgent {
      start(to) {
        this.ask(to, 1, 'start')
      }
    }
    const { world, a, b, buyer } = await orderHeld()
    const asker = a.launch(Asker, b.launch(Listener))
    await world.run(second)

    const [talking, asking] = [buyer, asker].map(agent => takeSnapshot(a.core, idOf(a, agent)))

    assert.deepEqual([talking.version, asking.version], [2, 1])
    assert.equal('conversations' in asking, false)
    const [[tag, ask]] = asking.questions
    assert.match(tag, /^are-ask-/)
    assert.deepEqual(Object.keys(ask), ['method', 'waiting', 'timeoutMs', 'deadline'])
  })
})

describe('a message that no conversation expects', () => {
  it('gets sorry, unless the agent has an onMessage', async () => {
    class Both extends Listener {
      static conversations = { holding }
    }
    const { world, a } = await network('a')
    const [shop, both] = [a.launch(Shop), a.launch(Both)]

    const answers = [a.tell(shop, 1), a.tell(shop, 1, { performative: 'constructor' })]
    const unanswered = a.tell(both, 'hello')
    await world.run(second)

    for (const [answer] of answers) assert.equal(answer.performative, 'sorry')
    assert.deepEqual([unanswered, a.eventsOf(both)], [[], ['hello']])
  })

  it('gets sorry in the middle of a conversation too, which goes on', async () => {
    const { world, a } = await network('a')
    const shop = a.launch(Shop)
    const shipped = a.tell(shop, 'book', { performative: 'order', conversationId: 'c' })
    const odd = a.tell(shop, 1, { performative: 'dance', conversationId: 'c' })
    ship(a, shop)
    await world.run(second)
    assert.deepEqual([odd[0].performative, shipped[0].content], ['sorry', 'book'])
  })

  it('is not answered if it is a sorry', async () => {
    class Deaf extends RootAgent {}
    const { world, a } = await network('a')
    const answers = [Shop, Deaf].map(Agent => a.tell(a.launch(Agent), 1, { performative: 'sorry' }))
    await world.run(second)
    assert.deepEqual(answers, [[], []])
  })

  it('starts no endless exchange with an agent that answers everything', async () => {
    const strict = respondent<any>({
      ontology: { name: 'numbers', content: { add: z.number() } },
      start: { add() {} },
    })
    class Strict extends RootAgent {
      static conversations = { strict }
    }
    class Parrot extends RootAgent {
      start(to) {
        for (const performative of ['add', 'hello']) this.send(to, { performative, content: 'x' })
      }

      onMessage(message) {
        this.emit(message.performative)
        this.reply(message, { performative: 'add', content: 'x' })
      }
    }
    const { world, a } = await network('a')
    const parrot = a.launch(Parrot, a.launch(Strict))
    await world.run(minute)
    assert.deepEqual(a.eventsOf(parrot), ['not-understood', 'sorry'])
  })
})

describe('an ontology', () => {
  const answering = (name, schema) =>
    respondent<any>({
      ontology: { name, content: { request: schema } },
      start: {
        request: (talk, { content }) =>
          talk.reply({ performative: 'inform', content: [name, content] }),
      },
    })

  class Clerk extends RootAgent {
    static conversations = {
      books: answering('books', z.object({ title: z.string().trim() })),
      sums: answering('sums', content => typeof content === 'number'),
    }
  }

  it('chooses the respondent, and names what does not fit', async () => {
    const { world, a } = await network('a')
    const clerk = a.launch(Clerk)

    const answers = [
      a.tell(clerk, { title: ' Emma ' }),
      a.tell(clerk, 3),
      a.tell(clerk, { title: 3 }),
      a.tell(clerk, { title: 'Emma' }, { ontology: 'sums' }),
      a.tell(clerk, 3, { ontology: 'films' }),
    ]
    await world.run(second)

    const [book, sum, ...misfits] = answers.flat()
    assert.deepEqual(book.content, ['books', { title: 'Emma' }])
    assert.deepEqual(sum.content, ['sums', 3])
    for (const { performative } of misfits) assert.equal(performative, 'not-understood')
    assert.match(misfits[0].content.reason, /content\.title: .*expected string/)
    assert.match(misfits[1].content.reason, /does not fit the ontology "sums"/)
    assert.match(misfits[2].content.reason, /is "films"/)
  })
})
