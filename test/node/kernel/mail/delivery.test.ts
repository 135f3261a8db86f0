import assert from 'node:assert/strict'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener, numbers, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const arrivalsIn = failures => failures.map(({ arrived }) => arrived)

describe('mail', () => {
  it('is delivered when it was sent while the agent was between peers', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = a.launch(Listener)
    giveOrder(a.core, agent, { kind: 'move', peer: 'b' }).catch(() => {})
    await world.untilSent('data')
    world.network.cut(a, b)

    c.launch(
      Writer,
      numbers(3).map(content => ({ to: agent, content })),
    )
    await world.run(minute)
    world.network.heal()
    await world.run(minute)

    assert.deepEqual(b.stateOf(agent).heard, [1, 2, 3])
  })

  it('is read once when its confirmation is lost and its receiver moves on', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const agent = b.launch(Listener)
    a.launch(Writer, [{ to: agent, content: 'once' }])
    await world.untilSent('deliver')
    await world.untilSent('answer')
    world.network.cut(a, b)

    await b.order(agent, 'move', { peer: 'c' })
    await world.run(minute)

    assert.ok(world.sent('deliver').some(({ from, to }) => from === a && to === c))
    assert.deepEqual(c.stateOf(agent).heard, ['once'])
  })

  it('reaches each of several receivers, and names the one that it cannot', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    const [one, other] = [b.launch(Listener), c.launch(Listener)]

    const writer = a.launch(Writer, [{ to: [one, 'Nobody1@b', other, one], content: 'hello' }])
    await world.run(second)

    assert.deepEqual([b.eventsOf(one), c.eventsOf(other)], [['hello'], ['hello']])
    assert.deepEqual(a.eventsOf(writer), [
      { reason: 'There is no agent Nobody1@b.', receiver: 'Nobody1@b', arrived: 'no' },
    ])
  })

  it('comes to rest when an agent replies to every failure', async () => {
    class Polite extends Writer {
      onMessage(message) {
        super.onMessage(message)
        // Without the guard the simulated time would never pass.
        this.state.replies = (this.state.replies ?? 0) + 1
        if (this.state.replies < 10) this.reply(message, { performative: 'inform' })
      }
    }
    const { world, a } = await network('a')

    const agent = a.launch(Polite, [{ to: 'Nobody1@a', content: 'hello' }])
    await world.run(second)

    const receivers = a.eventsOf(agent).map(({ receiver }) => receiver)
    assert.deepEqual(receivers, ['Nobody1@a', 'HAD@a'])
    assert.match(a.logOf(agent), /Dropped a reply to HAD@a/)
  })

  it('leaves no gap where a message expired', async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Listener)
    await world.run(second)
    b.crash()
    await world.run(second)

    const writer = a.launch(Writer, [
      { to, content: 1 },
      { to, content: 2, expiresInMs: 5 * second },
      { to, content: 3 },
    ])
    await world.run(minute)
    b.start()
    await world.run(second)

    assert.deepEqual(b.eventsOf(to), [1, 3])
    assert.deepEqual(arrivalsIn(a.eventsOf(writer)), ['no'])
  })

  it('fails as unconfirmed, and not as unarrived, once it has been on the wire', async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Listener)
    const writer = a.launch(Writer, [{ to, content: 1, expiresInMs: 20 * second }])
    await world.untilSent('deliver')
    await world.untilSent('answer')
    world.network.cut(a, b)

    await world.run(minute)

    assert.deepEqual(b.eventsOf(to), [1])
    assert.deepEqual(arrivalsIn(a.eventsOf(writer)), ['unconfirmed'])
  })

  it('comes back if its receiver ends without reading it, or has ended', async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Listener)
    await b.order(to, 'suspend')
    const early = a.launch(Writer, [{ to, content: 1 }])
    await world.run(second)

    await b.order(to, 'kill')
    const late = a.launch(Writer, [{ to, content: 2 }])
    await world.run(second)

    assert.deepEqual(
      [...a.eventsOf(early), ...a.eventsOf(late)],
      [
        { reason: `${to} ended before it read the message.`, receiver: to, arrived: 'no' },
        { reason: `${to} has ended.`, receiver: to, arrived: 'no' },
      ],
    )
  })
})
