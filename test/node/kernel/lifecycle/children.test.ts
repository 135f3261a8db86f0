import assert from 'node:assert/strict'
import { fail, RootAgent } from '../../../../agents/sdk/index.ts'
import { day, hour, minute, second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

class Child extends RootAgent {
  start({ act, parent }) {
    if (act === 'finish') this.finish(new Set([this.here.name]))
    if (act === 'throw') throw Object.assign(new RangeError('boom', { cause: 7 }), { code: 'E1' })
    if (act === 'fail') fail(this, new TypeError('gave up'))
    if (act === 'throw later') this.after(second, 'trip')
    if (act === 'finish later') this.after(minute, 'finish', 'late')
    if (act === 'write') {
      for (const content of [1, 2, 3]) this.send(parent, { performative: 'inform', content })
      this.finish()
    }
  }

  trip() {
    throw new Error('tripped')
  }

  onMessage({ content }) {
    if (content === 'bad') throw new Error('bad mail')
    this.finish(content)
  }
}

class Deaf extends RootAgent {
  start() {
    return 42
  }
}

class Parent extends RootAgent {
  start({ act, at, kind = 'Child', onEnd = 'ended', goTo }) {
    this.spawn(kind, { act, parent: this.name }, { at, onEnd: onEnd || undefined })
    if (goTo) this.go(goTo, 'checkpoint')
  }

  ended(end) {
    this.emit(end)
  }

  onMessage({ content }) {
    this.emit(content)
  }
}

const exports = { Child, Deaf }
const child = 'Child1.1@a'
const noticesAt = home => home.core.notices.read({ all: true }).notices.map(({ text }) => text)

describe('onEnd', () => {
  const ends = {
    finish: { result: new Set(['b']) },
    throw: { error: 'boom', name: 'RangeError', code: 'E1', cause: 7 },
    'throw later': { error: 'tripped', name: 'Error' },
    fail: { error: 'gave up', name: 'TypeError' },
  }
  for (const [act, end] of Object.entries(ends)) {
    it(`is called once for a child at another peer that does this: ${act}`, async () => {
      const { world, a } = await network('a', 'b', 'c')
      const parent = a.launch(Parent, { act, at: 'b', goTo: 'c' }, { exports })

      await world.run(hour)

      assert.deepEqual(a.eventsOf(parent), [{ child, ...end }])
      assert.deepEqual(world.hostsOf(child), [])
      assert.deepEqual(noticesAt(a), [])
    })
  }

  it('names the cause when the child is killed, cannot start, or has nothing to wake it', async () => {
    const { world, a, b } = await network('a', 'b')
    b.crash()
    const parents = [{}, { at: 'b' }, { kind: 'Deaf' }].map(args =>
      a.launch(Parent, args, { exports }),
    )
    await world.run(second)

    await a.order(child, 'kill')
    await world.run(minute)

    const codes = parents.map(parent => a.eventsOf(parent).map(({ code }) => code))
    assert.deepEqual(codes, [['killed'], ['unreachable'], ['idle']])
  })

  it('is not called for a child that trips over one message and serves the next', async () => {
    const { world, a } = await network('a')
    const parent = a.launch(Parent, {}, { exports })
    await world.run(second)

    a.tell(child, 'bad')
    await world.run(second)
    a.tell(child, 'good')
    await world.run(second)

    assert.deepEqual(a.eventsOf(parent), [{ child, result: 'good' }])
  })

  it("comes after the child's last messages", async () => {
    const { world, a } = await network('a', 'b')
    const parent = a.launch(Parent, { act: 'write', at: 'b' }, { exports })

    await world.run(second)

    assert.deepEqual(a.eventsOf(parent), [1, 2, 3, { child, result: undefined }])
  })

  it('needs no home, and outwaits the expiry of mail', async () => {
    const { world, a, c } = await network('a', 'b', 'c')
    const args = { act: 'finish later', at: 'b', goTo: 'c' }
    const parent = a.launch(Parent, args, { exports, name: 'parent' })
    await world.run(second)
    for (const peer of [a, c]) peer.crash()
    world.machine('b').core.blockedRetryMs = day
    await world.run(8 * day)

    const turns = c.disk.record(`resident/${parent}#1`).counts.turns
    c.start()
    await world.run(minute)

    assert.equal(c.copyOf(parent)?.counts.turns, turns + 1)
    a.start()
    await world.run(minute)
    assert.deepEqual(a.eventsOf(parent), [{ child, result: 'late' }])
  })

  it('comes again to a parent that is recovered from before it', async () => {
    const { world, a, c } = await network('a', 'b', 'c')
    const parent = a.launch(Parent, { act: 'finish later', at: 'b', goTo: 'c' }, { exports })
    await world.run(2 * minute)
    c.crash()

    await a.recover(parent, 1)
    await world.run(hour)

    assert.deepEqual(a.eventsOf(parent), Array(2).fill({ child, result: 'late' }))
  })
})

describe('a child that no parent waits for', () => {
  for (const act of ['throw', 'fail']) {
    it(`is reported to the owner, and in its parent's log: ${act}`, async () => {
      const { world, a } = await network('a', 'b')
      const parent = a.launch(Parent, { act, at: 'b', onEnd: false }, { exports })

      await world.run(hour)

      assert.match(a.logOf(parent), /^Child1.1@a failed: \w+Error.*: (boom|gave up)/)
      assert.deepEqual(noticesAt(a), [a.logOf(parent)])
    })
  }

  it('is reported to the owner if its parent gave onEnd and has ended', async () => {
    const { world, a } = await network('a', 'b')
    const parent = a.launch(Parent, { act: 'throw later', at: 'b' }, { exports })
    await world.run(100)

    await a.order(parent, 'kill')
    await world.run(minute)

    assert.deepEqual(noticesAt(a), [`${child} failed, and its parent ${parent} has ended: tripped`])
  })
})
