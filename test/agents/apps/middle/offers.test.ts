import assert from 'node:assert/strict'
import { middleLimits, middleProtocols } from '../../../../agents/apps/middle/formats/offers.ts'
import { minute, second } from '../../../../node/limits.ts'
import { bazaar } from './bazaar.ts'

const namesIn = ({ result }) => result.providers.map(({ name }) => name).sort()

describe('a Matchmaker', () => {
  it('names all providers that fit, or one, and a requester asks it directly', async () => {
    const { a, b, c, trader, provider } = await bazaar()
    const colour = await provider(a, { properties: { colour: true, paper: ['A3', 'A4'] } })
    const plain = await provider(b, { properties: { paper: 'A4' } })
    const asker = trader(c)
    const find = (call, where) => asker.outcomeOf(call, 'Print', 'heard', { where })

    assert.deepEqual(
      namesIn(await find('findProviders', { paper: 'A4' })),
      [colour.name, plain.name].sort(),
    )
    assert.deepEqual(namesIn(await find('findProviders', { paper: 'A0' })), [])
    assert.match((await find('findProvider', { paper: 'A0' })).error, /No offer of "print" fits/)
    const { result } = await find('findProvider', { paper: 'A3', colour: true })
    assert.deepEqual([result.name, result.owner], [colour.name, a.member.owner])
    assert.deepEqual(await asker.outcomeOf('askFor', result.name, 'print', 'map', 'heard'), {
      result: 'map at a',
    })
  })

  it('forgets a provider that has withdrawn, which then refuses', async () => {
    const { a, c, trader, provider } = await bazaar()
    const printer = await provider(a)
    await printer.call('offer', 'scan', 'serve')
    await printer.call('withdraw', 'print')
    const asker = trader(c)

    assert.deepEqual(namesIn(await asker.outcomeOf('findProviders', 'print', 'heard')), [])
    assert.deepEqual(namesIn(await asker.outcomeOf('findProviders', 'scan', 'heard')), [
      printer.name,
    ])
    const { error } = await asker.outcomeOf('askFor', printer.name, 'print', 'map', 'heard')
    assert.equal(error, `${printer.name} has no such offer of "print".`)
    assert.deepEqual(printer.asked(), [])
  })

  it('is one of many: their answers are merged, and a silent one is named', async () => {
    const { a, b, c, trader, provider } = await bazaar()
    for (const peer of [a, b]) peer.core.builtIns.start('Matchmaker')
    const printer = await provider(a)
    await b.order('Matchmaker@b', 'suspend')

    const found = await trader(c).outcomeOf('findProviders', 'print', 'heard')

    assert.deepEqual(namesIn(found), [printer.name])
    assert.deepEqual(found.result.missed, [
      { matchmaker: 'Matchmaker@b', reason: 'Matchmaker@b did not answer within 5000 ms.' },
    ])
  })

  it('is missed by name when none runs', async () => {
    const { m, c, trader } = await bazaar()
    await m.order('Matchmaker@m', 'kill')
    const { error } = await trader(c).outcomeOf('findProviders', 'print', 'heard')
    assert.match(error, /No Matchmaker is running.*are services start/)
  })
})

describe('an offer', () => {
  it('stays listed while its provider lives, through moves and restarts of both sides', async () => {
    const { world, m, a, b, provider, listed } = await bazaar()
    const printer = await provider(a)
    await printer.call('go', 'b', 'rest')
    for (const peer of [b, m, b, m, a]) {
      peer.restart()
      for (let times = 0; times < 10; times++) {
        await world.run(4 * second)
        assert.deepEqual(listed('Matchmaker'), [printer.name])
      }
    }
  })

  it('goes at once when its provider ends', async () => {
    const { a, provider, listed } = await bazaar()
    const printer = await provider(a)
    await printer.call('finish')
    assert.deepEqual(['Matchmaker', 'FrontAgent', 'Broker'].flatMap(listed), [])
  })

  it("lapses while its provider's peer is off, and comes back with it", async () => {
    const { world, a, provider, listed } = await bazaar()
    const printer = await provider(a, { leaseMs: 6 * second })
    a.crash()
    await world.run(3 * second)
    assert.deepEqual(listed('Broker'), [printer.name])
    await world.run(3 * second)
    assert.deepEqual(listed('Broker'), [])
    a.start()
    await world.run(3 * second)
    assert.deepEqual(listed('Broker'), [printer.name])
  })

  it('reaches a middle agent that starts later, and only those that `at` names', async () => {
    const { world, m, a, b, provider, listed } = await bazaar()
    await m.order('Matchmaker@m', 'kill')
    const open = await provider(a)
    const discreet = await provider(b, { at: 'Broker@m' })
    m.core.builtIns.start('Matchmaker')
    await world.run(11 * second)

    assert.deepEqual(listed('Matchmaker'), [open.name])
    assert.deepEqual(listed('Broker'), [open.name, discreet.name])
  })

  it('is replaced by a second one of the same capability', async () => {
    const { world, a, c, trader, provider } = await bazaar()
    const printer = await provider(a, { description: 'old' })
    await printer.call('offer', 'print', 'serve', { description: 'new' })
    await world.run(minute)
    const { result } = await trader(c).outcomeOf('findProviders', 'print', 'heard')
    assert.deepEqual(
      result.providers.map(({ description }) => description),
      ['new'],
    )
  })

  it('can be withdrawn by its provider alone', async () => {
    const { world, a, trader, provider, bookOf, listed } = await bazaar()
    const conversations = new Set<string>()
    world.on('turnBegins', (_, { name, event }) => {
      if (name === 'Broker@m' && event.kind === 'message')
        conversations.add(event.message.conversationId)
    })
    const printer = await provider(a)
    const [conversationId] = conversations
    const [{ lease }] = bookOf('Broker').listings
    const sibling = trader(a)

    await sibling.call('withdraw', 'print')
    const cancel = { performative: 'cancel', protocol: middleProtocols.offer }
    await sibling.call('send', 'Broker@m', { ...cancel, conversationId, inReplyTo: lease })
    assert.deepEqual(listed('Broker'), [printer.name])

    await printer.call('send', 'Broker@m', { ...cancel, conversationId })
    assert.deepEqual(listed('Broker'), [])
  })

  it("is not taken from a guest, nor given to a guest's middle agent", async () => {
    const { world, m, a, b, provider, bookOf, listed } = await bazaar()
    for (const peer of [m, b])
      peer.core.policy = {
        ...m.core.policy,
        access: { ...m.core.policy.access, levels: { a: 'guest' } },
      }
    a.core.builtIns.start('Broker')
    const [guest, member] = [await provider(a, { at: 'Broker@m' }), await provider(b)]
    await world.run(minute)

    assert.deepEqual(listed('Broker'), [member.name])
    assert.deepEqual(bookOf('Broker', a).listings, [])
    assert.equal(guest.log().match(/Broker@m takes no offers from a guest/g)?.length, 1)
  })

  it('is refused past the limit of its agent, and of its owner', async () => {
    const { a, b, trader, provider, listed } = await bazaar()
    const { offersPerAgent, offersPerOwner } = middleLimits
    const traders = Array.from({ length: Math.ceil(offersPerOwner / offersPerAgent) }, () =>
      trader(a),
    )
    for (const one of traders) {
      for (let n = 0; n < offersPerAgent; n++)
        one.order('offer', `print-${n}`, 'serve', { at: 'Broker@m' })
      await one.call('offer', 'more', 'serve', { at: 'Broker@m' })
    }
    await provider(b)

    assert.match(traders[0].log(), /An agent may have 32 offers/)
    assert.match(traders.at(-1)!.log(), /and 250 of one owner/)
    assert.equal(listed('Broker').length, offersPerOwner + 1)
  })

  it('is checked at the call, and again by the middle agent', async () => {
    const { world, a, trader } = await bazaar()
    const mistakes = [
      [['offer', 'two words', 'serve'], /one word/],
      [['offer', 'print', 'srve'], /one of this agent's methods, but got "srve"/],
      [['offer', 'print', 'serve', { leaseMs: 5 }], /leaseMs must be .* from 1000/],
      [['offer', 'print', 'serve', { at: 'Broker' }], /full names, such as "Broker@lab-1"/],
      [['offer', 'print', 'serve', { properties: { size: {} } }], /properties must be/],
      [
        ['offer', 'print', 'serve', { description: 'x'.repeat(middleLimits.termsChars) }],
        /Shorten/,
      ],
      [['askFor', 'Matchmaker', 'print', 1, 'heard'], /"FrontAgent" or "Broker"/],
      [['findProvider', 'print', 'heard', { where: { size: [1] } }], /`where` must be/],
    ] as const
    for (const [call, complaint] of mistakes) {
      const one = trader(a)
      await one.call(...call)
      assert.match(one.log(), complaint)
    }

    const answers = a.tell('Broker@m', 7, {
      performative: 'inform',
      protocol: middleProtocols.offer,
    })
    await world.run(second)
    assert.equal(answers[0].performative, 'not-understood')
  })
})
