import assert from 'node:assert/strict'
import { fileOf, scene, steps } from './scene.ts'

describe("a journey's body", () => {
  it('keeps its loops, helpers and finally blocks across hops and crashes', async () => {
    const { network, a, b, run } = await scene()
    const agent = await run(
      `let visits = 0
      async function visit(trip, peer) {
        try {
          await trip.go(peer)
          await trip.sleep(1000)
          return trip.here
        } catch (error) {
          return error.code
        } finally {
          trip.emit(++visits)
          trip.log('visit', visits)
        }
      }
      export default async function tour(trip, peers) {
        const seen = []
        for (const peer of peers) seen.push(await visit(trip, peer))
        return [trip.home, trip.peers(), seen]
      }`,
      ['b', 'nowhere', 'c'],
    )
    await network.advance(500)
    await b.crash()
    await b.restart()
    assert.match(agent, /^tour\d+@a$/)
    assert.deepEqual(await a.result(agent), ['a', ['a', 'b', 'c'], ['b', 'unreachable', 'c']])
    assert.deepEqual(await a.events(agent), [1, 2, 3])
    assert.deepEqual(await a.logs(agent), ['visit 1', 'visit 2', 'visit 3'])
  })

  it('gets the same dates and random numbers in a replay, at the top of its module too', async () => {
    const { network, a, run } = await scene()
    const agent = await run(`
      const draw = () => [Date.now(), +new Date(), Date(), performance.now(), Math.random(), crypto.randomUUID()]
      const atLoad = draw()
      export default async trip => {
        const drawn = [atLoad, draw()]
        trip.emit(drawn)
        await trip.sleep(5000)
        return [drawn, Date.now() - atLoad[0], new Date(0) instanceof Date]
      }`)
    await network.advance(1000)
    await a.crash()
    await a.restart()
    const [drawn, passedMs, isDate] = await a.result(agent)
    assert.deepEqual([drawn], await a.events(agent))
    assert.notEqual(drawn[0][4], drawn[1][4])
    assert.ok(drawn[0][4] > 0 && drawn[0][4] < 1)
    assert.deepEqual([passedMs, isDate], [5000, true])
  })

  it('lets the loser of a race go on, and be awaited later', async () => {
    const { result } = await scene()
    const outcome = await result(`${steps}
      export const broken = () => { throw Object.assign(new RangeError('No.', { cause: 7 }), { code: 'E' }) }
      export default async trip => {
        const slow = trip.at('b', look, 3000)
        const first = await Promise.race([slow, trip.at('c', look, 10)])
        const [, { reason }] = await Promise.allSettled([slow, trip.at('c', broken)])
        return [first, await slow, reason.name, reason.message, reason.code, reason.cause]
      }`)
    assert.deepEqual(outcome, ['c', 'b', 'RangeError', 'No.', 'E', 7])
  })

  it('keeps mail until it receives, and loses none to a receive that lost a race', async () => {
    const { network, a, run } = await scene()
    const agent = await run(`export default async trip => {
      await Promise.race([trip.receive(), trip.sleep(100)])
      await trip.sleep(1000)
      const first = await trip.receive()
      const second = await trip.receive()
      const late = await trip.receive({ timeoutMs: 50 }).catch(error => error.code)
      return [first.content, second.content, late]
    }`)
    await network.advance(200)
    await a.send(agent, 'one')
    await a.send(agent, 'two')
    assert.deepEqual(await a.result(agent), ['one', 'two', 'timeout'])
  })

  it('gets the answers to its questions past mail that it has not received', async () => {
    const { a, b, run } = await scene()
    const server = await b.run(
      fileOf(`export default async trip => {
        const question = await trip.receive()
        for (let n = 0; n < 3; n++) trip.send(question.sender, { performative: 'inform', content: n })
        if (question.content !== 'silence') trip.reply(question, { performative: question.content, content: 'so' })
        return trip.again()
      }`),
    )
    const agent = await run(
      `export default async (trip, server) => {
        const ask = what => trip.ask(server, what, { timeoutMs: 500 }).then(m => m.content, e => e.code)
        return [await ask('inform'), await ask('failure'), await ask('silence'), (await trip.receive()).content]
      }`,
      server,
    )
    assert.deepEqual(await a.result(agent), ['so', 'failure', 'timeout', 0])
  })

  it('tells its owner, and whoever waits for its reply, that it has thrown', async () => {
    const { a, run } = await scene()
    const agent = await run(`export default async trip => (await trip.receive()).content.no.such`)
    const { performative, content } = await a.ask(agent, 1, { timeoutMs: 1000 })
    assert.deepEqual([performative, content.arrived], ['failure', 'yes'])
    assert.match((await a.logs(agent)).join(), /failed: TypeError[\s\S]*job\.ts:1/)
  })

  it('says that a step which it did not await never ran', async () => {
    const { a, run, looks } = await scene()
    const agent = await run(`${steps}\nexport default async trip => { trip.at('b', look) }`)
    assert.deepEqual(
      [await a.logs(agent), looks],
      [['The step look never ran, since the journey returned first. Await it.'], []],
    )
  })

  it('stays the same size for ever with again, and drops the steps and timers of each round', async () => {
    const { network, a, run, cancelled } = await scene()
    const agent = await run(
      `${steps}
      export default async (trip, round) => {
        if (round === 3) trip.at('b', look, 1e9)
        trip.sleep(150)
        await trip.sleep(100)
        return round < 200 ? trip.again(round + 1) : round
      }`,
      1,
    )
    const sizeAfter = async ms => {
      await network.advance(ms)
      const { core } = a.machine
      const id = `${agent}#${core.positions.get(agent).born}`
      return [core.residents.get(id).journal.records, core.timers.pack(id).length]
    }
    assert.deepEqual(await sizeAfter(1050), [1, 2])
    assert.deepEqual(await sizeAfter(15_000), [1, 2])
    assert.equal(await a.result(agent), 200)
    assert.deepEqual(cancelled, ['b'])
  })

  it('is not replayed while its sandbox is warm, and is replayed in pages once it is not', async () => {
    const { network, a, run } = await scene()
    const replayed = []
    a.machine.world.on('turnBegins', (_, { journal }) => replayed.push(journal.records.length))
    const agent = await run(`export const next = (host, n) => n + 1
      export default async trip => {
        let n = 0
        for (let round = 0; round < 1100; round++) {
          n = await trip.at('a', next, n)
          await trip.sleep(60)
        }
        return n
      }`)
    await network.advance(1050 * 60)
    assert.equal(Math.max(...replayed), 0)
    await a.crash()
    await a.restart()
    assert.equal(await a.result(agent), 1100)
    assert.ok(replayed.filter(count => count > 0).length > 1)
  })

  it('fails at the line where a replay strays, whatever it catches, and goes on once mended', async () => {
    const { network, a, run, changes } = await scene({ allowFailedTurns: true })
    const source = peer => `${steps}
      export default async trip => {
        globalThis.runs = (globalThis.runs ?? 0) + 1
        try { await trip.at(${peer}, change, ['deploy']) } catch {}
        await trip.sleep(1000)
        return 'done'
      }`
    const agent = await run(source(`globalThis.runs === 1 ? 'b' : 'c'`))
    await network.advance(500)
    // A replay in the same sandbox, whose globals the first run has changed.
    const { core } = a.machine
    const id = `${agent}#${core.positions.get(agent).born}`
    const { page } = core.journals
    core.journals.page = (resident, from) => page.call(core.journals, resident, from ?? 0)
    await assert.rejects(
      a.result(agent),
      /ReplayError.*asks to run change at c, where it had asked to run change at b[\s\S]*job\.ts:4/,
    )
    core.journals.page = page
    await assert.rejects(
      a.upgrade(agent, fileOf(source(`'c'`))),
      /keeps its old code.*strays[\s\S]*job\.ts:4/,
    )
    await a.upgrade(agent, fileOf(source(`'b'`).replace('done', 'mended')))
    await a.retry(agent)
    assert.equal(await a.result(agent), 'mended')
    assert.deepEqual(changes, ['deploy@b'])
    assert.equal(core.pendingSteps.count(id), 0)
  })

  const mistakes = {
    'a closure': [`await trip.at('b', host => 1)`, /a closure.*export async function/],
    'a step that is not exported': [
      `await trip.at('b', hidden)`,
      /function hidden.*does not export/,
    ],
    'an input that cannot travel': [
      `await trip.at('b', look, { f() {} })`,
      /only data, but input\.f is a function/,
    ],
    'a value that cannot travel': [
      `await trip.at('b', leaky)`,
      /leaky returned cannot travel: value\.f/,
    ],
    'host in the body': [`await host.exec('ls')`, /host is not defined\. Only a step has a host/],
    'a step that is simply called': [`await look(trip)`, /no "use" here\. Only a step has a host/],
    'trip in a step': [
      `await trip.at('b', tripper)`,
      /trip is not defined\. Only the journey's body/,
    ],
    'an await that nothing can settle': [`await new Promise(() => {})`, /nothing can settle/],
    'a receive that was replaced': [
      `await Promise.all([trip.receive(), trip.sleep(1).then(() => trip.receive({ timeoutMs: 1 }).catch(() => {}))])`,
      /newer receive replaces/,
    ],
    'a step that waits for nothing': [
      `await trip.at('b', stuck)`,
      /step stuck awaits a promise[\s\S]*job\.ts:3/,
    ],
    setTimeout: [
      `await new Promise(done => setTimeout(done, 500))`,
      /Use `await trip\.sleep\(500\)`/,
    ],
    'an again that is not returned': [`trip.again()`, /Write `return trip\.again/],
    fetch: [`await fetch('x')`, /A step can use host\.fetch/],
    'a mistyped option': [
      `await trip.at('b', look, 1, { retry: 2 })`,
      /no option "retry"\. It has: timeoutMs, retries/,
    ],
  }
  for (const [mistake, [line, remedy]] of Object.entries(mistakes)) {
    it(`gives the line and the remedy for ${mistake}`, async () => {
      const { result } = await scene()
      const failed = result(`${steps}
        function hidden() {}; export const leaky = () => ({ f() {} }); export const tripper = () => trip.here
        export const stuck = () => new Promise(() => {})
        export default async function (trip) {
          ${line}
        }`)
      await assert.rejects(failed, remedy)
      await assert.rejects(failed, /job\.ts:5:/)
    })
  }
})
