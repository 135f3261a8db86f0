import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { mailLimits, second } from '../../../../node/limits.ts'
import { Listener, numbers, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const burst = 500

class Flood extends RootAgent<{ to: string; sent: number }> {
  start(to) {
    this.state = { to, sent: 0 }
    this.pour()
  }

  pour() {
    for (let left = burst; left > 0; left--) {
      this.send(this.state.to, { performative: 'inform', content: ++this.state.sent })
    }
    this.after(0, 'pour')
  }

  onMessage(message) {
    this.reply(message, { performative: 'inform', content: 'here' })
  }
}

class Counter extends RootAgent<{ last: number }> {
  start() {
    this.state = { last: 0 }
  }

  onMessage({ content }) {
    if (typeof content === 'string') this.emit(content)
    else if (content !== ++this.state.last) this.emit(`${content} is out of order`)
  }
}

describe('an agent that sends without pause', () => {
  let scene
  before(async () => {
    const { world, a, b } = await network('a', 'b')
    const counter = b.launch(Counter)
    const flood = a.launch(Flood, counter)
    await world.run(300)
    scene = { world, a, b, counter, flood }
  })

  it('is slowed, so that neither its outbox nor the inbox grows without bound', async () => {
    const { world, a, b, counter, flood } = scene
    await world.run(300)

    const outbox = a.core.outboxes.total(idOf(a.copyOf(flood))).letters
    assert.ok(outbox > mailLimits.heavyOutbox.letters - burst)
    assert.ok(outbox <= mailLimits.heavyOutbox.letters + burst)
    assert.ok(
      b.core.inboxes.load(idOf(b.copyOf(counter))).letters <= mailLimits.crowdedInbox.letters,
    )
    assert.ok(b.stateOf(counter).last > 400)
    assert.deepEqual(b.eventsOf(counter), [])
  })

  it('still has its own inbox served', async () => {
    const { world, b, flood } = scene

    const answers = b.tell(flood, 'are you there?')
    await world.run(50)

    assert.deepEqual(answers, [{ performative: 'inform', sender: flood, content: 'here' }])
  })

  it('keeps neither other agents from running nor other senders from its receiver', async () => {
    const { world, a, b, counter } = scene
    const bystander = a.launch(Listener)

    a.launch(Writer, [{ to: [counter, bystander], content: 'a word' }])
    await world.run(second)

    assert.deepEqual([b.eventsOf(counter), a.eventsOf(bystander)], [['a word'], ['a word']])
  })
})

describe('an agent that does not read', () => {
  it('takes a bounded inbox, and gets the rest in order once it reads again', async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Counter)
    await b.order(to, 'suspend')

    a.launch(
      Writer,
      numbers(700).map(content => ({ to, content })),
    )
    await world.run(5 * second)
    assert.equal(b.core.inboxes.load(idOf(b.copyOf(to))).letters, mailLimits.crowdedInbox.letters)

    await b.order(to, 'resume')
    await world.run(5 * second)
    assert.equal(b.stateOf(to).last, 700)
    assert.deepEqual(b.eventsOf(to), [])
  })
})
