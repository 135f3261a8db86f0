import assert from 'node:assert/strict'
import { giveOrder, look } from '../../../../node/kernel/management/control.ts'
import { journeyLimits } from '../../../../node/limits.ts'
import { fileOf, scene, steps } from './scene.ts'

const order = ({ machine: { world, core } }, agent, given) =>
  world.call(() => world.outcomeOf(giveOrder(core, agent, given)))

describe('the commands, on a journey', () => {
  it('show the line at which it waits, and its steps, after its end too', async () => {
    const { network, a, run } = await scene()
    const agent = await run(`${steps}
      export const flaky = host => { if (host.attempt === 1) throw new Error('Not yet.') }
      export default async trip => {
        await trip.at('a', flaky, 0, { retries: 1 })
        await trip.at('b', look, 40)
        await Promise.race([trip.at('c', look, 1e6), trip.sleep(1000)])
      }`)
    await network.advance(500)
    assert.deepEqual(
      (await a.inspect(agent)).waits.map(
        ({ what, line }) => `${line.replace(/:\d+$/, '')} ${what}`,
      ),
      ['job.ts:6 run look at c', 'job.ts:6 sleep for 1000 ms'],
    )
    const { world, core } = a.machine
    const rowsOf = ({ attempts }) =>
      attempts.map(({ step, peer, attempt, status, tookMs, error }) => [
        step,
        peer,
        attempt,
        status,
        tookMs,
        error,
      ])
    const past = [
      ['flaky', 'a', 1, 'failed', 0, 'Error: Not yet.'],
      ['flaky', 'a', 2, 'done', 0, undefined],
      ['look', 'b', 1, 'done', 40, undefined],
    ]
    const { value } = await world.call(() => world.outcomeOf(look(core, agent, 'inspect')))
    assert.deepEqual(rowsOf(value.inspection.journey.timeline), [
      ...past,
      ['look', 'c', 1, 'running', undefined, undefined],
    ])
    await a.result(agent)
    assert.deepEqual(rowsOf(core.dock.timelines.get(agent)), [
      ...past,
      ['look', 'c', 1, 'cancelled', undefined, undefined],
    ])
  })

  it('suspend, move and resume it, while its step stays at its peer', async () => {
    const { network, a, run, changes } = await scene()
    const agent = await run(`${steps}
      export default async trip => [await trip.at('a', change, ['x', 1000]), trip.here]`)
    await order(a, agent, { kind: 'suspend' })
    await order(a, agent, { kind: 'move', peer: 'c' })
    await network.advance(5000)
    assert.equal((await a.inspect(agent)).at, 'c')
    await order(a, agent, { kind: 'resume' })
    assert.deepEqual([await a.result(agent), changes], [['a', 'c'], ['x@a']])
  })

  it('upgrade it in the middle of a step, and refuse a class', async () => {
    const { a, run } = await scene()
    const source = word =>
      `${steps}\nexport default async trip => [await trip.at('b', look, 1000), '${word}']`
    const agent = await run(source('old'))
    const asClass = `import { RootAgent } from 'are-agents/agent'; export default class extends RootAgent {}`
    await assert.rejects(a.upgrade(agent, fileOf(asClass)), /class and a journey/)
    await assert.rejects(
      a.upgrade(agent, fileOf(source('new').replace('1000', '9'))),
      /with other data/,
    )
    await a.upgrade(agent, fileOf(source('new')))
    assert.deepEqual(await a.result(agent), ['b', 'new'])
  })

  it('run it on a schedule, and in a group', async () => {
    const { network, a } = await scene()
    const file = fileOf(
      `export default async trip => { await trip.sleep(10); trip.emit(trip.here) }`,
    )
    await a.schedule(file, { cron: '0 1 * * *', group: 'nightly' })
    await a.group('all').run(file)
    await network.advance(2 * 86_400_000)
    assert.deepEqual(await a.group('nightly').events(), ['a', 'a'])
    assert.deepEqual((await a.group('all').events()).sort(), ['a', 'b', 'c'])
  })

  it('name the remedy for a full journal, and go on with code that takes it', async () => {
    const { journalEntries } = journeyLimits
    assert.ok(journalEntries >= 100_000)
    journeyLimits.journalEntries = 5
    try {
      const { a, run } = await scene({ allowFailedTurns: true })
      const source = rest =>
        `export default async (trip, n = 0) => { while (n < 8) { await trip.sleep(10); n++; ${rest} } return n }`
      const agent = await run(source(''))
      await assert.rejects(a.result(agent), /journal of .* is full.*return trip\.again/)
      await assert.rejects(order(a, agent, { kind: 'discard' }), /would wait for ever/)
      await a.upgrade(agent, fileOf(source('if (n === 5) return trip.again(n)')))
      await a.retry(agent)
      assert.equal(await a.result(agent), 8)
    } finally {
      journeyLimits.journalEntries = journalEntries
    }
  })
})

describe("the testing kit's stub of a step", () => {
  it('takes time, and is interrupted by a crash only if it changes something', async () => {
    const { network, a, b, run } = await scene()
    b.stubStep('look', (input, { attempt }) => [input, attempt], { takesMs: 1000 })
    b.stubStep('change', () => 'changed', { takesMs: 1000, changes: true })
    const agent = await run(`${steps}
      export default trip => Promise.all([look, change].map(step => codeOf(trip.at('b', step, 'in'))))`)
    await network.advance(500)
    await b.crash()
    await b.restart()
    assert.deepEqual(await a.result(agent), [['in', 2], 'interrupted'])
  })
})
