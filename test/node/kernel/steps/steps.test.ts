import assert from 'node:assert/strict'
import { fileOf, scene, steps } from './scene.ts'

const journey = (body: string) => `${steps}\nexport default async trip => { ${body} }`

describe('a step', () => {
  it('shares no module variables with the body, here or elsewhere', async () => {
    const { result } = await scene()
    const seen = await result(`let mark = 'module'
      export const quick = host => [host.name, mark, host.attempt]
      export const slow = async host => { await new Promise(done => setTimeout(done, 50)); return quick(host) }
      export default async trip => {
        mark = 'body'
        return [await trip.at('a', quick), await trip.at('a', slow), await trip.at('b', quick)]
      }`)
    assert.deepEqual(seen, [
      ['a', 'module', 1],
      ['a', 'module', 1],
      ['b', 'module', 1],
    ])
  })

  it('gives a row for each peer, and gives up on one after 30 s of silence', async () => {
    const { network, c, result } = await scene()
    await c.crash()
    const since = network.now()
    const rows = await result(journey(`return trip.each(['c', 'b', 'x', 'a'], look, 10)`))
    assert.deepEqual(
      rows.map(row => [row.peer, row.value ?? row.error.code]),
      [
        ['c', 'unreachable'],
        ['b', 'b'],
        ['x', 'unreachable'],
        ['a', 'a'],
      ],
    )
    assert.equal(Math.round((network.now() - since) / 1000), 30)
  })

  it('runs for hours, while its journey restarts and moves', async () => {
    const { network, a, run, changes } = await scene()
    const agent = await run(
      journey(
        `const long = trip.at('b', change, ['x', 3_000_000]); await trip.sleep(60_000); await trip.go('c'); return long`,
      ),
    )
    await network.advance(1000)
    await a.crash()
    await network.advance(100_000)
    await a.restart()
    assert.equal(await a.result(agent), 'b')
    assert.deepEqual(changes, ['x@b'])
  })

  it('is run again unnoticed after a restart, if it has only read', async () => {
    const { network, a, b, run } = await scene()
    const agent =
      await run(`export const step = async host => { await host.use('world').look(5000); return host.attempt }
      export default trip => trip.at('b', step)`)
    await network.advance(1000)
    await b.crash()
    await network.advance(5000)
    await b.restart()
    assert.equal(await a.result(agent), 2)
  })

  for (const peer of ['a', 'b']) {
    it(`is interrupted, and not run again, by a crash of ${peer} after a change`, async () => {
      const { network, a, run, changes } = await scene()
      const agent = await run(journey(`return codeOf(trip.at('${peer}', change, ['x', 5000]))`))
      await network.advance(1000)
      await network.peers[peer].crash()
      await network.peers[peer].restart()
      assert.equal(await a.result(agent), 'interrupted')
      assert.deepEqual(changes, [`x@${peer}`])
    })
  }

  it('keeps its outcome through a restart of its peer while the journey is cut off', async () => {
    const { network, a, b, run, changes } = await scene()
    const agent = await run(journey(`return codeOf(trip.at('b', change, ['x', 2000]))`))
    await network.advance(1000)
    await network.cut('b')
    await network.advance(2000)
    await b.crash()
    await b.restart()
    await network.heal()
    assert.equal(await a.result(agent), 'b')
    assert.deepEqual(changes, ['x@b'])
  })

  it('is retried with backoff under one id, but never after forbidden', async () => {
    const { result } = await scene()
    const [attempts, refused] = await result(`
      export const flaky = host => { if (host.attempt < 4) throw new Error(host.stepId); return [host.stepId, host.attempt] }
      export const denied = host => { throw Object.assign(new Error(String(host.attempt)), { code: 'forbidden' }) }
      export default async trip => {
        const since = Date.now()
        const first = await trip.at('b', flaky, undefined, { retries: 1 }).catch(error => error.message)
        const [id, attempt] = await trip.at('b', flaky, undefined, { retries: 5 })
        const refused = await trip.at('b', denied, undefined, { retries: 5 }).catch(error => error.message)
        return [[first === id, attempt, Date.now() - since], refused]
      }`)
    assert.deepEqual([attempts, refused], [[false, 4, 250 + 250 + 500 + 1000], '1'])
  })

  it('times out having changed nothing, or else is interrupted, and is cancelled either way', async () => {
    const { network, result, cancelled } = await scene()
    const codes = await result(
      journey(`const within = { timeoutMs: 100 }
        return [await codeOf(trip.at('b', look, 5000, within)), await codeOf(trip.at('c', change, ['x', 5000], within))]`),
    )
    await network.advance(100)
    assert.deepEqual(
      [codes, cancelled],
      [
        ['timeout', 'interrupted'],
        ['b', 'c'],
      ],
    )
  })

  it('makes no change once it has been given up', async () => {
    const { network, a, run, changes } = await scene()
    const agent = await run(`export async function late(host) {
        await host.use('world').look(2000)
        await host.use('world').change('late')
      }
      export default async trip => { const code = await trip.at('b', late).catch(error => error.code); await trip.sleep(60_000); return code }`)
    await network.advance(1000)
    await network.cut('b')
    await network.advance(40_000)
    await network.heal()
    assert.equal(await a.result(agent), 'unreachable')
    assert.deepEqual(changes, [])
  })

  it('waits for a peer that is off for as long as its timeout', async () => {
    const { network, a, b, run } = await scene()
    await b.crash()
    const agent = await run(
      journey(`return trip.at('b', change, ['x'], { timeoutMs: 86_400_000 })`),
    )
    await network.advance(3_600_000)
    await b.restart()
    assert.equal(await a.result(agent), 'b')
  })

  it('is cancelled when its journey is killed, even at a peer that is cut off just then', async () => {
    const { network, a, run, cancelled } = await scene()
    const agent = await run(journey(`await trip.each(['a', 'b'], change, ['x', 1e9])`))
    await network.advance(1000)
    await network.cut('b')
    await a.kill(agent)
    assert.deepEqual(cancelled, ['a'])
    await network.heal()
    await network.advance(1000)
    assert.deepEqual(cancelled, ['a', 'b'])
  })

  it('fails alone if it passes a limit, even where it began within the turn', async () => {
    const { result } = await scene()
    const message = await result(`export const deep = () => { const f = () => f() + 1; return f() }
      export const greedy = () => { const all = []; for (;;) all.push(new Uint8Array(1 << 22)) }
      export default async trip => [await trip.at('a', greedy).catch(e => e.message), await trip.at('b', deep).catch(e => e.message)]`)
    assert.match(message[0], /memory/)
    assert.match(message[1], /stack/)
  })

  it("writes to its journey's log", async () => {
    const { a, run } = await scene()
    const agent = await run(`export const say = (host, word) => console.log(word)
      export default async trip => { await trip.at('b', say, 'there'); await trip.at('a', say, 'here') }`)
    await a.result(agent)
    assert.deepEqual(await a.logs(agent), ['[b] there', 'here'])
  })

  it("shows its peer neither the journal nor the launch's arguments", async () => {
    const { a } = await scene()
    const { network } = a.machine.core
    const { send } = network
    const frames = []
    network.send = (...frame) => {
      frames.push(frame[2])
      return send.apply(network, frame)
    }
    const file = fileOf(`export const echo = (host, text) => text
      export default async (trip, { password }) => {
        await trip.at('a', echo, ['journal', 'secret'].join('-'))
        return trip.at('b', echo, ['step', 'input'].join('-'))
      }`)
    await a.result(await a.run(file, { args: { password: 'launch-secret' } }))
    const wire = Buffer.concat(frames).toString('latin1')
    assert.match(wire, /step-input/)
    assert.doesNotMatch(wire, /journal-secret|launch-secret/)
  })
})

describe('map', () => {
  it('keeps to its concurrency, and gives the values in order', async () => {
    const { result } = await scene()
    const [values, tookMs] =
      await result(`export const slow = async (host, n) => [n, await host.use('world').look(1000)]
      export default async trip => { const since = Date.now(); return [await trip.map(slow, [1, 2, 3, 4, 5, 6], { concurrency: 3 }), Date.now() - since] }`)
    assert.deepEqual(
      values.map(([n]) => n),
      [1, 2, 3, 4, 5, 6],
    )
    assert.deepEqual(values.map(([, peer]) => peer).sort(), [...'aabbcc'])
    assert.equal(tookMs, 2000)
  })

  it('moves work off a peer that dies', async () => {
    const { network, a, c, run } = await scene()
    const agent = await run(journey(`return trip.map(look, Array(30).fill(1000))`))
    await network.advance(1500)
    await c.crash()
    const peers = await a.result(agent, { timeoutMs: 15_000 })
    assert.deepEqual([peers.length, peers.filter(peer => peer === 'c').length], [30, 2])
  })

  for (const retries of [0, 1]) {
    it(`${retries ? 'moves' : 'does not move'} a change off a lost peer with ${retries} retries`, async () => {
      const { network, a, b, run, changes } = await scene()
      const agent = await run(
        journey(
          `return codeOf(trip.map(change, [['x', 5000]], { at: ['b', 'c'], retries: ${retries} }))`,
        ),
      )
      await network.advance(1000)
      await b.crash()
      assert.deepEqual(await a.result(agent), retries ? ['c'] : 'interrupted')
      assert.deepEqual(changes, ['x@b', 'x@c'].slice(0, 1 + retries))
    })
  }

  it('gives up when no peer is left', async () => {
    const { b, c, result } = await scene()
    await b.crash()
    await c.crash()
    assert.equal(
      await result(journey(`return codeOf(trip.map(look, [1, 2, 3], { at: ['b', 'c'] }))`)),
      'unreachable',
    )
  })
})
