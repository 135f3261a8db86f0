import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { day, hour, minute, second } from '../../../node/limits.ts'
import { startNetwork } from '../../../node/testing/index.ts'
import { fileOf } from '../kernel/steps/scene.ts'

const probe = new URL('agents/probe.ts', import.meta.url)
const probeTwo = new URL('agents/probe-two.ts', import.meta.url)
const census = new URL('../../../examples/census.ts', import.meta.url)
const dawn = Date.UTC(2030, 0, 1)

async function probing(options = {}) {
  const network = await startNetwork(['a', 'b'], options)
  const { a, b } = network.peers
  const agent = await a.run(probe)
  const tell = async (...order: unknown[]) => (await a.ask(agent, order)).content
  return { network, a, b, agent, tell }
}

describe('are-agents/testing', () => {
  it("says how to stub a journey's copy, and then uses the stub", async () => {
    const { a } = (await startNetwork(['a', 'b'])).peers
    const file = fileOf(
      `export default trip => trip.copy('a:in/x', 'b:out/').catch(error => error.message)`,
    )
    assert.match(await a.result(await a.run(file)), /copies no files.*peer.stub\('files'/)
    a.stub('files', { copy: { job: (...paths) => ({ files: 1, bytes: paths.join().length }) } })
    assert.deepEqual(await a.result(await a.run(file)), { files: 1, bytes: 13 })
  })

  it('refuses bytes of any length that have a named field, and keeps those that lost it', async () => {
    const { a } = (await startNetwork(['a'])).peers
    const file = fileOf(`
      import { RootAgent } from 'are-agents/agent'
      export default class Sender extends RootAgent {
        start() {
          const send = content => {
            try { this.send('Nobody@a', { performative: 'inform', content }) } catch (error) { return error.message }
          }
          const faults = [2, 300, 100_000].flatMap(length =>
            ['kind', 'values', 'toString'].map(key => {
              const bytes = Object.assign(new Uint8Array(length), { [key]: 7 })
              const fault = [bytes[key], send(bytes)?.includes('field ' + key)]
              delete bytes[key]
              return [...fault, send(bytes)]
            }))
          this.finish(faults.map(String))
        }
      }`)
    assert.deepEqual(await a.result(await a.run(file)), Array(9).fill('7,true,'))
  })

  it('runs a tour on stubs, which outlast a restart, in no simulated time', async () => {
    const network = await startNetwork(['a', 'b', 'c'])
    const { a, b, c } = network.peers
    a.stub('warehouse', { count: () => 1 })
    b.stub('warehouse', { count: () => new Promise(resolve => setTimeout(resolve, 5, 2)) })
    c.stub('warehouse', { count: () => 3 })
    await c.restart()
    assert.deepEqual(await a.result(await a.run(census)), { a: 1, b: 2, c: 3 })
    assert.equal(network.now(), dawn)
  })

  it("fires timers to the millisecond over a month, and moves the agent's Date", async () => {
    const { network, a, agent, tell } = await probing({ now: '2031-03-01T00:00:00Z' })
    await tell('tick', 10 * day)
    await network.advance(20 * day - 1)
    assert.equal((await a.events(agent)).length, 2)
    await network.advance(1)
    assert.deepEqual(
      await a.events(agent),
      ['01', '11', '21'].map(date => `2031-03-${date}T00:00:00.000Z`),
    )
    const idle = await a.run(probe)
    await network.advance(30 * day)
    assert.equal((await a.events(agent)).length, 6)
    await assert.rejects(a.result(idle), /Probe\d+@a expired/)
  })

  it('keeps what a test has seen across a crash, and fires a missed timer at the restart', async () => {
    const { network, a, agent, tell } = await probing()
    await tell('tick', hour)
    await network.advance(hour)
    await a.crash()
    await assert.rejects(a.events(agent), { code: 'unreachable', message: /a has crashed/ })
    await network.advance(5 * hour)
    await a.restart()
    const hours = (await a.events(agent)).map(time => new Date(time as string).getUTCHours())
    assert.deepEqual(hours, [0, 1, 6])
  })

  it('fails a move across a cut, and makes it once the link is healed', async () => {
    const { network, a, agent, tell } = await probing()
    await network.cut('b')
    await network.advance(10 * second)
    assert.deepEqual(await tell('peers'), [{ name: 'a', reachable: true }])
    await tell('go', 'b', 'arrive')
    await network.advance(minute)
    await tell('go', 'b', 'arrive')
    await network.heal()
    assert.deepEqual(await a.events(agent), ['missed b', 'at b'])
  })

  it('shows state and logs, opens what was sealed, and kills', async () => {
    const { a, agent, tell } = await probing()
    await tell('keep', { pin: 7 })
    await tell('go', 'b', 'arrive')
    await tell('log', 'hello', 2)
    assert.deepEqual(await a.inspect(agent), { at: 'b', data: { kept: { pin: 7 } } })
    assert.deepEqual(await a.logs(agent), ['hello 2'])
    await a.kill(agent)
    await assert.rejects(a.result(agent), /was killed/)
  })

  it('loses module variables at a move and at a crash, as real peers do', async () => {
    const { b, tell } = await probing()
    assert.deepEqual([await tell('countTurns'), await tell('countTurns')], [1, 2])
    await tell('go', 'b', 'arrive')
    assert.equal(await tell('countTurns'), 1)
    await b.restart()
    assert.equal(await tell('countTurns'), 1)
  })

  it("stops the clock at a failed turn, and names the author's line", async () => {
    const { network, a, agent, tell } = await probing()
    const line = readFileSync(probe, 'utf8')
      .split('\n')
      .findIndex(text => text.includes('out of step'))
    await tell('after', hour, 'stumble')
    await assert.rejects(
      async () => await network.advance(day),
      (error: Error) => {
        assert.match(error.message, /^A turn of Probe1@a failed at a \(timer, 2030-01-01T01:00/)
        assert.match(error.message, RegExp(`out of step\\n +at stumble \\(probe.ts:${line + 1}:`))
        assert.match(error.stack!, /kit\.test\.ts/)
        return true
      },
    )
    assert.equal(network.now(), dawn + hour)
    assert.deepEqual(await a.events(agent), ['survived RangeError'])
  })

  it('is as loud about a turn that the core refuses, and quiet if asked to be', async () => {
    const loud = await probing()
    await assert.rejects(loud.tell('spawn', 'Nobody'), /A turn of Probe1@a failed/)
    const { a, agent } = await probing({ allowFailedTurns: true })
    assert.equal((await a.ask(agent, ['stumble'])).performative, 'failure')
    assert.match((await a.logs(agent))[0], /RangeError: out of step/)
  })

  it('ends a wait for what never comes, and says what is off', async () => {
    const { network, a, b, agent, tell } = await probing()
    await assert.rejects(a.result(agent), {
      code: 'timeout',
      message: /Probe1@a is still running after 3600000 ms of simulated time/,
    })
    assert.equal(network.now(), dawn + hour)
    await tell('go', 'b', 'arrive')
    await b.crash()
    await assert.rejects(a.ask(agent, [], { timeoutMs: 50 }), /not answered.*Crashed: b/)
    await assert.rejects(a.send('nobody@a', 1), { code: 'not-found' })
  })

  it("reports a stub's job after its time, and runs it anew after a crash", async () => {
    const { network, a, agent, tell } = await probing()
    a.stub('warehouse', { fetch: { job: name => ({ name }), takesMs: minute } })
    assert.equal(await tell('call', 'warehouse', 'fetch', 'report', 'yaml'), 1)
    await network.advance(30 * second)
    await a.restart()
    await network.advance(hour)
    const report = { id: 1, result: { name: 'yaml' } }
    assert.deepEqual(await a.events(agent), [[report, dawn + 90 * second]])
  })

  it("passes a stub's error to the agent, and keeps a real service's other methods", async () => {
    const network = await startNetwork(['a'])
    const { a } = network.peers
    const agent = await a.run(probe, { resources: ['package.json'] })
    const call = async (...args) => (await a.ask(agent, ['call', ...args])).content as string
    a.stub('resources', { list: () => Promise.reject(new Error('no list today')) })
    assert.equal(await call('resources', 'list'), 'no list today')
    assert.match(await call('resources', 'text', 'package.json'), /are-agents/)
    assert.match(await call('warehouse', 'count'), /a has no service "warehouse"/)
  })

  it('upgrades an agent where it is, and rejects with a refusal', async () => {
    const { a, agent, tell } = await probing()
    await tell('keep', 1)
    await assert.rejects(a.upgrade(agent, probeTwo), /I cannot read that.*probe-two.ts:7/s)
    const other = await a.run(probe, { at: 'b', resources: ['.npmrc'] })
    assert.deepEqual(await a.upgrade(other, probeTwo), { agent: other, version: 2 })
    assert.deepEqual(await a.inspect(other), { at: 'b', data: { upgraded: true } })
  })

  it('runs, upgrades and kills a group, whose absent member catches up', async () => {
    const network = await startNetwork(['a', 'b'])
    const { a, b } = network.peers
    const group = a.group('probes')
    const [here] = await group.run(probe, { resources: ['examples/auction'] })
    assert.equal(network.now(), dawn)
    await b.crash()
    await a.send(here, ['keep', 1])
    await assert.rejects(group.upgrade(probeTwo), /I cannot read that/)
    await b.restart()
    await group.kill()
    assert.deepEqual(await group.events(), ['b has version 2'])
    await assert.rejects(a.group('none').events(), { code: 'not-found' })
  })

  it('launches at the times of a schedule, until it is removed', async () => {
    const network = await startNetwork(['a'])
    const { a } = network.peers
    const name = await a.schedule(probeTwo, { cron: '0 9 * * *' })
    await network.advance(2 * day)
    const results = await Promise.all((await a.runsOf(name)).map(agent => a.result(agent)))
    assert.deepEqual(results, ['2030-01-01T09:00:00.000Z', '2030-01-02T09:00:00.000Z'])
    await a.unschedule(name)
    await assert.rejects(a.runsOf(name), { code: 'not-found' })
    await assert.rejects(a.schedule(probe, { cron: 'nightly' }), { code: 'invalid' })
  })

  it('refuses wrong input, and names the cause', async () => {
    const { network, a, b, agent } = await probing()
    await assert.rejects(startNetwork([]), { code: 'invalid' })
    await assert.rejects(startNetwork('a' as never, 'b' as never), /a list, such as/)
    for (const method of ['result', 'events', 'inspect', 'kill', 'send'])
      await assert.rejects(a[method](Promise.resolve(agent), undefined), /await peer.run/)
    await assert.rejects(b.events(agent), /Ask a/)
    await assert.rejects(startNetwork(['a', 'A']), /two peers have one name/)
    await assert.rejects(startNetwork(['a b']), /the name of a peer/)
    await assert.rejects(startNetwork(['a'], { now: 'soon' }), /expected a time/)
    for (const ms of [-1, Number.NaN, Infinity, '1h'])
      await assert.rejects(network.advance(ms as number), /Wrong input for advance/)
    await assert.rejects(network.cut('c' as 'a'), /the name of a peer: a, b/)
    await assert.rejects(a.run('none.ts'), /none.ts does not exist/)
    await assert.rejects(a.run(probe, { arg: 1 } as object), /"arg"/)
    assert.throws(() => a.stub('warehouse', { count: 3 as never }), /must be a function/)
    assert.throws(() => a.share('logs', 'no-such-folder'), /is not a folder/)
  })

  it('finds in the sandbox every global that are-agents/globals declares', async () => {
    const source = readFileSync('agents/sdk/globals.ts', 'utf8')
    const paths = source
      .split(/^ {2}(?:var|function|class) /m)
      .slice(1)
      .flatMap(declaration => {
        const [name] = declaration.split(/\W/)
        // A function's parameters may stand on lines of their own.
        if (/^\w+[(<]/.test(declaration)) return [[name]]
        const members = declaration.matchAll(/^ {4}(?:readonly |static )?(\w+)[(:<]/gm)
        return [[name], ...[...members].map(([, member]) => [name, member])]
      })
    assert.ok(paths.length > 40)
    const { tell } = await probing()
    assert.deepEqual(await tell('lacks', [...paths, ['URL', 'fetch']]), [['URL', 'fetch']])
  })
})
