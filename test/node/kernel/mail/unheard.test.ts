import assert from 'node:assert/strict'
import { encode } from '../../../../agents/formats/state-codec.ts'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Grumpy extends RootAgent {
  onMessage() {
    throw new Error('Not today')
  }
}

class LastWord extends RootAgent {
  start({ at, ...letter }) {
    this.state = letter
    this.go(at, 'write')
  }

  write() {
    this.send(this.state.to, { performative: 'inform', expiresInMs: 10 * second })
    this.finish()
  }
}

const unreadAt = home => home.core.notices.read({ all: false }).notices.map(({ text }) => text)

describe('a message that is set aside', () => {
  it('comes back to its sender as a failure, once', async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Grumpy)
    const writer = a.launch(Writer, [{ to, content: 1 }])
    await world.run(second)
    const reason = `${to} failed, and has set the message aside: Not today`
    assert.deepEqual(a.eventsOf(writer), [{ reason, receiver: to, arrived: 'yes' }])

    await b.order(to, 'kill')
    await world.run(second)

    assert.equal(a.eventsOf(writer).length, 1)
  })
})

describe('the owner of a sender that has ended', () => {
  const fates = {
    'There is no agent': () => 'nobody@b',
    'has set the message aside': b => b.launch(Grumpy),
    'before the message expired': b => {
      const to = b.launch(Listener)
      b.crash()
      return to
    },
  }
  for (const [reason, receiverAt] of Object.entries(fates)) {
    it(`gets a notice and a log line: ${reason}`, async () => {
      const { world, a, b } = await network('a', 'b', 'c')
      const agent = a.launch(LastWord, { at: 'c', to: receiverAt(b) })

      await world.run(minute)

      assert.match(a.logOf(agent), new RegExp(`^A message of ${agent} failed: .*${reason}`))
      assert.equal(a.core.notices.unread, 1)
      assert.deepEqual(unreadAt(a), [a.logOf(agent)])
      assert.deepEqual(unreadAt(a), [])
    })
  }
})

describe('a user whose command has returned', () => {
  it('gets a notice of mail that expires or is set aside, which outlasts a restart', async () => {
    const { world, a, b } = await network('a', 'b')
    const receivers = [a.launch(Grumpy), b.launch(Listener)]
    b.crash()
    const draft = { performative: 'request', content: encode(1), expiresInMs: 10 * second }
    for (const to of receivers) a.core.userDesk.send(to, draft, () => {}).close()
    await world.run(minute)

    a.crash()
    a.start()
    await world.run(second)

    assert.deepEqual(unreadAt(a), [
      'A message of User@a failed: Grumpy1@a failed: Not today',
      'A message of User@a failed: Listener1@b could not be reached before the message expired.',
    ])
  })
})
