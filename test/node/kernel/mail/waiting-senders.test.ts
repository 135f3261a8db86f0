import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { hour, mailLimits, minute, second } from '../../../../node/limits.ts'
import { numbers } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** Each child mails the collector, and waits to be moved unless it is to finish. */
class Crowd extends RootAgent {
  start({ to, children, letters, stays }) {
    for (const _ of numbers(children ?? 0)) this.spawn('default', { to, letters, stays })
    for (const content of numbers(children ? 0 : letters))
      this.send(to, { performative: 'inform', content })
    if (!stays) this.finish()
  }

  onMessage() {}
}

class Collector extends RootAgent<{ count: number; last: Record<string, number> }> {
  start() {
    this.state = { count: 0, last: {} }
  }

  onMessage({ sender, content }) {
    if (content !== (this.state.last[sender] ?? 0) + 1) throw new Error('Out of order')
    this.state.last[sender] = content
    // A turn with an effect takes no other mail along, so the collector is slower than the crowd.
    this.cancel(this.after(hour, 'start'))
    this.state.count++
  }
}

describe('senders that a full inbox has turned away', () => {
  const usual = { ...mailLimits }
  before(() => {
    mailLimits.crowdedInbox = { ...usual.crowdedInbox, letters: 4 }
    mailLimits.fullInbox = { ...usual.fullInbox, letters: 8 }
  })
  after(() => Object.assign(mailLimits, usual))

  /** Half of them are at the collector's peer. */
  async function blocked(children: number, { letters = 1, stays = false } = {}) {
    const scene = await network('a', 'b', 'c')
    const { world, a, b } = scene
    const to = b.launch(Collector)
    await world.run(100)
    await b.order(to, 'suspend')
    const work = { offers: 0, storeOperations: 0 }
    const count = (part, method: string, what: keyof typeof work) => {
      const original = part[method].bind(part)
      part[method] = (...args) => {
        work[what]++
        return original(...args)
      }
    }
    count(b.core.inboxes, 'accept', 'offers')
    for (const { core } of [a, b])
      for (const method of ['get', 'set']) count(core.store, method, 'storeOperations')
    const parents = [a, b].map(peer =>
      peer.launch(Crowd, { to, children: children / 2, letters, stays }),
    )
    await world.run(10 * second)
    assert.equal(b.core.inboxes.load(idOf(b.copyOf(to))).letters, 8)
    const readAll = async (host = b, expected = children * letters) => {
      await b.order(to, 'resume')
      await world.until(() => host.stateOf(to).count === expected, 5 * second)
    }
    return { ...scene, to, parents, work, readAll }
  }

  it('offer nothing while they wait, and all get in, in order, once it is read', async () => {
    const { world, c, work, readAll } = await blocked(40, { letters: 5 })
    const { offers } = work

    c.restart()
    await world.run(hour)

    assert.equal(work.offers, offers)
    await readAll()
  })

  it('cost work in proportion to their number', async () => {
    const workFor = async (children: number) => {
      const { world, work, readAll } = await blocked(children)
      world.pace = { ...world.pace, turnMs: () => 10 }
      await readAll()
      return work
    }

    const [few, many] = [await workFor(80), await workFor(320)]

    assert.ok(many.offers <= 2.1 * 320, `${many.offers} offers`)
    assert.ok(many.storeOperations < 5 * few.storeOperations, JSON.stringify([few, many]))
  })

  it('get in after either peer has restarted, or the link has broken', async () => {
    const { world, a, b, readAll } = await blocked(30)
    for (const mishap of [
      () => a.restart(),
      () => b.restart(),
      () => world.network.breakStream(a, b),
    ]) {
      mishap()
      await world.run(minute)
    }
    await readAll()
  })

  it('follow a receiver that moves', async () => {
    const { world, b, c, to, readAll } = await blocked(30)
    await b.order(to, 'move', { peer: 'c' })
    await world.run(minute)
    await readAll(c)
  })

  it('get in from wherever they have moved, though their old places are called in vain', async () => {
    const { world, a, parents, readAll } = await blocked(40, { stays: true })
    for (const child of numbers(20))
      await a.order(parents[0].replace('@', `.${child}@`), 'move', { peer: 'c' })
    await world.run(minute)
    await readAll()
  })

  it('get in although the mail of those ahead of them has expired', async () => {
    const { world, a, b, to, readAll } = await blocked(8)
    for (const _ of numbers(30)) {
      const agent = a.launch(Crowd, { to, letters: 1 })
      await world.run(100)
      a.core.post.expire(idOf(a.copyOf(agent)), to, Infinity)
    }
    b.launch(Crowd, { to, letters: 1 })
    await world.run(minute)
    await readAll(b, 9)
  })

  it('are told when the receiver ends', async () => {
    const { world, a, b, to } = await blocked(30)
    await b.order(to, 'kill')
    await world.until(() => a.core.residents.count + b.core.residents.count === 0, 5 * second)
  })

  it('are not taken for repeats when there are more than the filter remembers', async () => {
    mailLimits.filterSenders = 5
    const { readAll } = await blocked(30)
    await readAll()
  })
})
