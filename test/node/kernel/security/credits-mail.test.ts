import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { MiB, mailLimits, minute, second } from '../../../../node/limits.ts'
import { Listener, numbers, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

describe('mail at its limits', () => {
  const usual = { ...mailLimits }
  afterEach(() => Object.assign(mailLimits, usual))

  it('refuses a turn that would fill the outbox by itself, and sends none of it', async () => {
    mailLimits.fullOutbox = { letters: 10, bytes: 64 * MiB }
    const { world, a } = await network('a')
    const to = a.launch(Listener)

    const writer = a.launch(
      Writer,
      numbers(10).map(content => ({ to, content })),
    )
    await world.run(second)

    assert.match(a.logOf(writer), /sent 10 messages or 64 MiB in one turn/)
    assert.deepEqual(a.eventsOf(to), [])
  })

  it('gives an agent with a full outbox no turn until it drains, and loses nothing', async () => {
    class Relay extends RootAgent<{ to: string }> {
      start(to) {
        this.state = { to }
      }

      onMessage({ content }) {
        this.send(this.state.to, { performative: 'inform', content })
      }
    }
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Listener)
    const relay = a.launch(Relay, to)
    await world.run(second)
    b.crash()

    for (const content of numbers(25)) a.tell(relay, content)
    mailLimits.fullOutbox = { letters: 10, bytes: MiB }
    await world.run(minute)
    const id = idOf(a.copyOf(relay))
    assert.deepEqual([a.core.outboxes.total(id).letters, a.core.inboxes.load(id).letters], [10, 15])

    b.start()
    await world.run(minute)
    assert.deepEqual(b.eventsOf(to), numbers(25))
  })

  it('logs the failures that an overfull inbox has no room for, so the outbox drains', async () => {
    mailLimits.overfullInbox = { letters: 5, bytes: MiB }
    const { world, a } = await network('a')

    const writer = a.launch(
      Writer,
      numbers(8).map(content => ({ to: 'Nobody@atlantis', content })),
    )
    await world.run(second)

    assert.equal(a.eventsOf(writer).length, 5)
    assert.equal(a.logOf(writer).match(/no room for this failure/g).length, 3)
    assert.equal(a.core.outboxes.total(idOf(a.copyOf(writer))).letters, 0)
  })

  it('fails a message that the filter can no longer tell from a repeat', async () => {
    mailLimits.filterSenders = 2
    const { world, a, b, c } = await network('a', 'b', 'c')
    const to = b.launch(Listener)
    const writer = a.launch(Writer, [{ to, content: 'once' }])
    await world.until(() => b.core.inboxes.load(idOf(b.copyOf(to))).letters > 0)
    await world.untilSent('answer')
    a.crash()
    for (const content of [1, 2]) {
      c.launch(Writer, [{ to, content }])
      await world.run(second)
    }

    a.start()
    await world.run(minute)
    a.launch(Writer, [{ to, content: 'later' }])
    await world.run(second)

    const reason = `The message is too old for ${to} to tell it from a repeat.`
    assert.deepEqual(a.eventsOf(writer), [{ reason, receiver: to, arrived: 'unconfirmed' }])
    assert.deepEqual(b.eventsOf(to), ['once', 1, 2, 'later'])
  })
})
