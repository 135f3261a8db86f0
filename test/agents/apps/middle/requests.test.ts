import assert from 'node:assert/strict'
import { middleLimits } from '../../../../agents/apps/middle/formats/offers.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { hour, minute, second } from '../../../../node/limits.ts'
import { bazaar } from './bazaar.ts'

const asking = (role, content, options = {}) => ['askFor', role, 'print', content, 'heard', options]

for (const role of ['FrontAgent', 'Broker']) {
  describe(`a request through a ${role}`, () => {
    it('is served where the provider has moved to, and neither side learns of the other', async () => {
      const { a, c, trader, provider } = await bazaar()
      const printer = await provider(a)
      const asker = trader(c)
      printer.order('go', 'b', 'rest')

      assert.deepEqual(await asker.outcomeOf(...asking(role, 'map')), { result: 'map at b' })
      const failed = await asker.outcomeOf(...asking(role, 'throw'))
      assert.deepEqual(failed, { error: 'The provider failed: Out of stock' })
      assert.deepEqual(printer.asked(), [{ asked: 'map', sender: `${role}@m`, level: 'member' }])
    })

    it("does not lend the requester the middle agent's level", async () => {
      const { world, m, c, trader, provider } = await bazaar()
      const printer = await provider(m)
      for (const home of [c, m]) await trader(home).outcomeOf(...asking(role, 'map'))
      await world.run(second)
      assert.deepEqual(
        printer.asked().map(({ level }) => level),
        ['member', 'owner'],
      )
    })

    it("goes to another provider if the first one's peer is off, and to the least busy", async () => {
      const { world, a, b, c, trader, provider } = await bazaar()
      const [one, other] = [await provider(a), await provider(b)]
      const asker = trader(c)
      for (let times = 0; times < 4; times++) await asker.call(...asking(role, 'ignore'))
      assert.deepEqual([one.asked().length, other.asked().length], [2, 2])

      a.crash()
      await world.run(second)
      for (const page of [1, 2]) asker.order(...asking(role, page))
      await world.run(middleLimits.handOverMs + 3 * second)
      assert.deepEqual(
        asker
          .outcomes()
          .map(({ result }) => result)
          .sort(),
        ['1 at b', '2 at b'],
      )
    })

    it('fails in time if its provider falls silent, and goes to no other', async () => {
      const { world, m, a, b, c, trader, provider, bookOf } = await bazaar()
      const printers = [await provider(a), await provider(b)]
      const asker = trader(c)
      await asker.call(...asking(role, 'ignore', { timeoutMs: 10 * second }))
      await world.run(8 * second)
      assert.deepEqual(asker.outcomes(), [])
      await world.run(2 * second)

      assert.match(asker.outcomes()[0].error, /did not answer .* It may have done the work/)
      assert.equal(printers.flatMap(printer => printer.asked()).length, 1)
      assert.deepEqual(bookOf(role).requests, [])
      assert.equal(m.core.conversations.table.count(idOf(m.copyOf(`${role}@m`)!)), 2)
    })

    it('fails when the middle agent is stopped, or its peer stays off', async () => {
      const { world, m, a, b, c, trader, provider } = await bazaar()
      b.core.builtIns.start(role)
      await provider(a)
      const asker = trader(c)
      for (const peer of ['m', 'b']) await asker.call(...asking(`${role}@${peer}`, 'ignore'))

      await m.order(`${role}@m`, 'kill')
      await world.run(second)
      assert.match(asker.outcomes()[0].error, /@m ended/)
      b.crash()
      assert.match((await asker.outcomeOf()).error, /@b did not answer within 30000 ms/)
    })
  })
}

describe('a request that no offer fits', () => {
  it('fails at once at a Front-agent', async () => {
    const { a, c, trader, provider } = await bazaar()
    await provider(a, { properties: { colour: false } })
    const asker = trader(c)
    await asker.call(...asking('FrontAgent', 'map', { where: { colour: true } }))
    assert.match(asker.outcomes()[0].error, /FrontAgent@m has no offer of "print" that fits\./)
  })

  it('is held by a Broker through a restart, and the offer that serves it stays', async () => {
    const { world, m, a, c, trader, provider, listed } = await bazaar()
    const asker = trader(c)
    for (const page of [1, 2]) await asker.call(...asking('Broker', page, { timeoutMs: hour }))
    m.restart()
    await world.run(10 * minute)
    assert.deepEqual(asker.outcomes(), [])

    const printer = await provider(a)

    assert.deepEqual(asker.outcomes(), [{ result: '1 at a' }, { result: '2 at a' }])
    assert.deepEqual(listed('Broker'), [printer.name])
  })

  it('is held by a Broker while its only provider is off, and served once when that is back', async () => {
    const { world, a, c, trader, provider, listed } = await bazaar()
    const printer = await provider(a, { leaseMs: 3 * minute })
    a.crash()
    const asker = trader(c)
    await asker.call(...asking('Broker', 'map', { timeoutMs: hour }))
    await world.run(10 * second)
    assert.deepEqual(listed('Broker'), [])

    a.start()

    assert.deepEqual(await asker.outcomeOf(), { result: 'map at a' })
    await world.run(second)
    assert.equal(printer.asked().length, 1)
  })

  it('expires at a Broker, and is dropped there if its requester ends', async () => {
    const { world, a, c, trader, provider } = await bazaar()
    const [hasty, gone] = [trader(c), trader(c)]
    await gone.call(...asking('Broker', 'map', { timeoutMs: hour }))
    await gone.call('finish')
    const { error } = await hasty.outcomeOf(...asking('Broker', 'map', { timeoutMs: 5 * second }))
    assert.match(error, /none came within 5000 ms/)

    const printer = await provider(a)
    await world.run(second)
    assert.deepEqual(printer.asked(), [])
  })

  it('reaches a provider straight from `are send`, which names no conversation', async () => {
    const { world, a, b, provider } = await bazaar()
    const { name } = await provider(a)
    const answers = b.tell(name, { capability: 'print', content: 'map' }, { protocol: 'are-serve' })
    await world.run(second)
    assert.equal(answers.at(-1)?.content, 'map at a')
  })

  it('is turned away by a Broker that holds too much of that owner, and of that owner alone', async () => {
    const { a, b, c, trader, provider } = await bazaar()
    const [greedy, other] = [trader(c), trader(b)]
    const large = 'x'.repeat(middleLimits.requestCharsPerOwner * 0.6)
    for (const asker of [greedy, greedy, other]) await asker.call(...asking('Broker', large))
    assert.match(greedy.outcomes()[0].error, /Broker@m has no room/)

    await provider(a)
    assert.deepEqual(
      [greedy.outcomes().length, other.outcomes()[0].result.length],
      [2, large.length + 5],
    )
  })
})
