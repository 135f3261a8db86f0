import assert from 'node:assert/strict'
import fc from 'fast-check'
import { fact, valueFact } from '../../../../../agents/apps/workflow/formats/tacl/entity.ts'
import { nothingLive } from '../../../../../agents/apps/workflow/formats/tacl/live.ts'
import { readTacl } from '../../../../../agents/apps/workflow/formats/tacl/reader.ts'
import { forget, hear } from '../../../../../node/apps/workflow/tacl/hearing.ts'
import { Memory } from '../../../../../node/apps/workflow/tacl/memory.ts'
import { systemClock } from '../../../../../node/platform/clock.ts'
import { Store } from '../../../../../node/platform/store/store.ts'

const noon = Date.parse('2030-01-01T12:00:00Z')

function diskInMemory() {
  const entries = new Map()
  return {
    get: key => entries.get(key),
    async write(changes) {
      for (const [key, value] of changes) value ? entries.set(key, value) : entries.delete(key)
    },
    async *scan() {
      yield* [...entries].sort()
    },
    async close() {},
  }
}

async function peerTold(...texts: string[]) {
  const store = new Store(diskInMemory(), systemClock)
  const peer = {
    store,
    memory: new Memory(store),
    live: nothingLive,
    async say(text: string, { teller = 'owner', by = hear } = {}) {
      const { memory, live } = peer
      const held = await memory.all()
      const isOwner = teller === 'owner'
      const { reply, changes } = by(text, { memory, held, live, nowMs: noon, teller, isOwner })
      memory.apply(changes)
      readTacl(reply.reply)
      return reply
    },
    reply: async (text: string) => (await peer.say(text)).reply,
    values: async (text: string) =>
      (await peer.say(text)).bindings.map(binding => Object.values(binding).join('|')),
  }
  for (const text of texts) await peer.say(text)
  return peer
}

describe('told knowledge', () => {
  it('knows a term once it is told', async () => {
    const peer = await peerTold()
    assert.equal(await peer.reply('draft?'), '{no. unknown.}')
    assert.equal(await peer.reply('Draft.'), '{yes.}')
    assert.deepEqual(await peer.say('draft?'), { reply: '{yes. draft}', bindings: [] })
    assert.deepEqual((await peer.say('_Any?')).bindings, [{ Any: 'Draft' }])
  })

  const kinds = 'a be b. b be c. c have x. c provides y. c likes z.'
  const joins = 's require { x, y }. t require x. t require y. u produce y.'
  const status = '{ t have { status, actor }. Ann be actor. Ready be status. } t be task.'
  for (const [told, asked, values] of [
    [kinds, 'A be _k?', ['b', 'c']],
    [kinds, '_k have X?', ['c', 'b', 'a']],
    [kinds, 'a provide _d?', ['y']],
    [kinds, 'a likes _d?', []],
    [kinds, 'a _r x?', ['have']],
    [kinds, '{ _k be c? _k be _? _ be _k? }', ['b']],
    ['a precede b. c follows b.', 'a precede _t?', ['b', 'c']],
    ['a precede b. c follows b.', '_t [follow] a?', ['b', 'c']],
    ['a be b. b be a. b have x.', '_k have x?', ['b', 'a']],
    ['a precede b. b precede a. b precede c.', '_t precede _t?', ['a', 'b']],
    [joins, 's require _d?', ['{ x, y }']],
    [joins, 't require _d?', ['x', 'y']],
    [joins, '_t require { y, x }?', ['s']],
    [joins, '_t require x?', ['s', 't']],
    [joins, 's require { _d }?', ['x', 'y']],
    [joins, '{ s require _d? _t provide _d? }', ['y|u']],
    ['a writes (b has c).', 'a writes (b have _x)?', ['c']],
    ['a writes (b has c).', 'a writes _x?', ['b have c']],
    ['a writes (b has c).', 'b have _x?', []],
    ['a says { b be c. d be e. }.', 'a says { _x be e }?', ['d']],
    ['a needs b. needs alias wants. wants alias requires.', 'a require _x?', ['b']],
    ['[comes after] alias follow. a [comes after] b.', 'b precede _x?', ['a']],
    ['3 [is greater than] 2.', '_x > 2?', ['3']],
    [status, '{ Bo be actor. _t be task? _t have Ann? }', ['t']],
    [status, '{ t have status. Status be _s? }', ['Ready']],
    [status, 't have (_s be status)?', ['Ready']],
    ['k have (room be a). t be k. u be k. u have (room be b).', '_t have (room be a)?', ['k', 't']],
    [
      '{ a have status. status be x. b have status. status be y. }',
      '_t have (status be _s)?',
      ['a|x', 'b|y'],
    ],
    ['{ 1 be time. a. }', '_t be time?', []],
    ['constructor be toString. a be b.', 'a be ___proto__?', ['b']],
  ] as const) {
    it(`answers ${asked} from ${told}`, async () => {
      const peer = await peerTold(told)
      assert.deepEqual(await peer.values(asked), values)
    })
  }

  it('finds just what a path leads to, from either end', async () => {
    const node = fc.integer({ min: 0, max: 5 })
    const closes = fc.asyncProperty(
      fc.array(fc.tuple(node, node), { minLength: 1 }),
      async edges => {
        const peer = await peerTold(edges.map(([a, b]) => `n${a} precede n${b}.`).join(' '))
        const paths = new Set(edges.map(([a, b]) => `n${a}|n${b}`))
        for (const path of paths)
          for (const [a, b] of edges)
            if (path.endsWith(`n${a}`)) paths.add(`${path.slice(0, 2)}|n${b}`)
        assert.deepEqual((await peer.values('_a precede _b?')).sort(), [...paths].sort())
        const before = [...paths].filter(path => path.endsWith('n0')).map(path => path.slice(0, 2))
        assert.deepEqual((await peer.values('n0 follow _a?')).sort(), before.sort())
      },
    )
    await fc.assert(closes, { seed: 1, numRuns: 25 })
  })

  it('stamps its reply to a stamped message', async () => {
    const peer = await peerTold('{ Ann, Bo } be "copy editor".')
    assert.equal(
      await peer.reply('{ 6 be time. _who be "copy editor"? }.'),
      '{yes. 7 be time. { Ann, Bo } be "copy editor".}',
    )
    assert.equal(
      await peer.reply('2030-01-01T12:59:00+01:00 be time. a.'),
      '{yes. 2030-01-01T12:00:00.000Z be time.}',
    )
  })

  for (const [first, second, believed] of [
    ['3', '5', 'second'],
    ['5', '3', 'first'],
    ['5', '5', 'second'],
    ['2030-01-01T11:00:05Z', '2030-01-01T11:00:00Z', 'second'],
    ['2030-01-01T11:00:06Z', '2030-01-01T11:00:00Z', 'first'],
    ['2030-01-01T11:00:06Z', '1', 'second'],
  ]) {
    it(`believes the ${believed} of ${first} and ${second}`, async () => {
      const peer = await peerTold(`{ ${first} be time. t have status. Status be first. }`)
      const reply = await peer.reply(`{ ${second} be time. t have (status be second). extra. }`)
      assert.equal(reply === '{no. outdated.}', believed === 'first')
      assert.equal(
        await peer.reply('extra?'),
        believed === 'first' ? '{no. unknown.}' : '{yes. extra}',
      )
      assert.deepEqual(await peer.values('t have (status be _s)?'), [believed])
    })
  }

  it('refuses a stamp from the future, a wrong time and a clashing alias', async () => {
    const peer = await peerTold('2030-01-01T12:00:05Z be time. a.')
    await assert.rejects(peer.say('2030-01-01T12:00:06Z be time. a.'), /Clocks may differ by 5 s/)
    await assert.rejects(peer.say('2030-02-30 be time. a.'), /column 1: 2030-02-30 is not a time/)
    await assert.rejects(peer.say('x alias be. x alias have.'), /column 13: .* one relation/)
  })

  it('keeps its order over a restart, and nothing of a batch that was taken back', async () => {
    const peer = await peerTold('{ z, y, x, w } be k.', 'z be k.')
    const occasion = {
      ...peer,
      held: await peer.memory.all(),
      nowMs: noon,
      teller: 'o',
      isOwner: true,
    }
    const failing = () => {
      peer.memory.apply(hear('v be k.', occasion).changes)
      throw new Error('The turn failed')
    }
    assert.throws(() => peer.store.atomically(failing), /The turn failed/)
    assert.deepEqual(await peer.values('_a be k?'), ['z', 'y', 'x', 'w'])
    peer.memory = new Memory(peer.store)
    assert.deepEqual(await peer.values('_a be k?'), ['z', 'y', 'x', 'w'])
  })

  it('lets a member take back only their own', async () => {
    const peer = await peerTold('a be k.')
    await peer.say('{ b, c, d } be k.', { teller: 'bo' })
    await assert.rejects(peer.say('a be k.', { teller: 'bo', by: forget }), /Someone else told/)
    await peer.say('B is k.', { teller: 'bo', by: forget })
    await peer.say('c be k.', { by: forget })
    assert.equal((await peer.say('c be k.', { by: forget })).reply, '{no. unknown.}')
    assert.deepEqual(await peer.values('_x be k?'), ['a', 'd'])
  })

  it('lets no tell, before or after, speak for a role or a work item', async () => {
    const peer = await peerTold('Cy be judge. Di be Ann. w1 have (approval be Cy). Ed likes judge.')
    const facts = [
      fact('Ann', 'be', 'judge'),
      fact('w1', 'be', 'vote'),
      valueFact('w1', 'status', 'ready'),
    ]
    peer.live = { facts, roles: ['Judge'], records: ['W1'] }
    for (const text of [
      'Ed be JUDGE.',
      'Ed be Ann.',
      '{ Ed, Flo } is { x, judge }.',
      'am alias be. Ed am judge.',
      '{ w1 have status. Status be complete. }',
      'Ann approves w1.',
    ])
      await assert.rejects(peer.say(text), /Telling cannot make this true/, text)
    await peer.say('Ann be judge. vote have (approval be Ed). vote be complete. Ed as judge.')
    await peer.say('as alias be.')
    assert.deepEqual(await peer.values('_who be judge?'), ['Ann'])
    assert.deepEqual(await peer.values('w1 have _what?'), ['status be ready'])
    assert.deepEqual(await peer.values('_what be complete?'), ['vote'])
  })

  it("lets no tell, before or after, give a process's status", async () => {
    const peer = await peerTold('Review have (status be complete). Review be kind.')
    peer.live = {
      facts: [fact('Review', 'be', 'process')],
      roles: [],
      records: [],
      tracked: ['review'],
    }
    for (const text of [
      '{ Review have status. Status be complete. }',
      'Review have status. Status be complete.',
      'Review has (complete be status).',
      'Review be complete.',
    ])
      await assert.rejects(peer.say(text), /Telling cannot make this true/, text)
    await peer.say('kind have (status be complete). kind be complete. Review have (room be a).')
    assert.deepEqual(await peer.values('Review have _what?'), ['room be a'])
    assert.deepEqual(await peer.values('_what be complete?'), ['kind'])
  })

  it('keeps one index over every change but an alias, and answers as a new one would', async () => {
    const peer = await peerTold('a be b.')
    await peer.say('a be _x?')
    const { index } = peer.memory
    await peer.say('b be c.')
    assert.deepEqual(await peer.values('a be _x?'), ['b', 'c'])
    await peer.say('a have (room be x).')
    assert.deepEqual(await peer.values('a have (room be y). a have (room be _r)?'), ['y'])
    await peer.say('b be c.', { by: forget })
    peer.live = { ...nothingLive, facts: [fact('b', 'be', 'd')] }
    assert.deepEqual(await peer.values('a be _x?'), ['b', 'd'])
    assert.ok(index && peer.memory.index === index)

    const texts = [
      'a be b.',
      'b r c.',
      'B be C.',
      'r alias be.',
      'a have (room be x).',
      'a have (room be y).',
      'c.',
    ]
    const steps = fc.array(fc.tuple(fc.constantFrom(...texts), fc.constantFrom(hear, hear, forget)))
    const property = fc.asyncProperty(steps, async said => {
      const kept = await peerTold()
      for (const [text, by] of said) {
        const all = async () => [await kept.values('_s _r _o?'), await kept.values('_any?')]
        const atOnce = by === hear ? await kept.values(`${text} _s _r _o?`) : undefined
        if (by === forget) await kept.say(text, { by })
        const answers = await all()
        if (atOnce) assert.deepEqual(atOnce, answers[0])
        const { memory } = kept
        kept.memory = new Memory(kept.store)
        assert.deepEqual(answers, await all())
        kept.memory = memory
      }
    })
    await fc.assert(property, { seed: 21, numRuns: 40 })
  })

  it('bounds what a text comes to, the work of an ask, and what a member may store', async () => {
    const names = (count: number, stem: string) =>
      `{ ${Array.from({ length: count }, (_, at) => stem + at).join(', ')} }`
    const peer = await peerTold(`${names(200, 'n')} be k.`)
    await assert.rejects(peer.say(`${names(200, 'a')} r ${names(200, 'b')}.`), /10000 facts/)
    await assert.rejects(peer.say('{ _a be k? _b be k? }'), /over 10000 answers/)
    await assert.rejects(peer.say('{ _a be k? _b be k? _c be k? _x r _y? }'), /200000 steps/)
    await assert.rejects(peer.say(`${names(65, 'n')} be k?`), /64 things/)
    const much = `${names(300, 'm')} r ${'x'.repeat(4000)}.`
    await assert.rejects(peer.say(much, { teller: 'bo' }), /from any one member/)
    assert.equal(await peer.reply(much), '{yes.}')
  })
})
