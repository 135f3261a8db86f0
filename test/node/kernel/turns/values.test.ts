import assert from 'node:assert/strict'
import { z } from 'zod'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { second } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'
import { sandboxWith } from '../../platform/sandbox/scene.ts'

describe('a value', () => {
  it('stays one object across turns, hops, restarts and messages', async () => {
    class Worker extends RootAgent<any> {
      start() {
        const job = { done: false, of: this.state }
        Object.assign(this.state, { jobs: [job], current: job, match: /(?<n>\d)/.exec('a1') })
        this.go('b', 'arrived')
      }

      arrived() {}

      onMessage({ content }) {
        const { current, jobs, match } = this.state
        if (content === 'work') {
          current.done = true
          const part = { n: 1 }
          return this.send(this.name, { performative: 'inform', content: [part, part] })
        }
        const isOne = content[0] === content[1]
        this.emit([jobs[0].done, current.of === this.state, isOne, match.groups.n, match.index])
      }
    }
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Worker)
    await world.run(second)

    b.restart()
    a.tell(agent, 'work')
    await world.run(30 * second)

    assert.deepEqual(a.eventsOf(agent), [[true, true, true, '1', 1]])
  })
})

describe('an error', () => {
  const jam = () =>
    Object.assign(new RangeError('Jammed', { cause: new Error('Dust', { cause: { tray: 2 } }) }), {
      code: 'EJAM',
    })

  it("of a service keeps its name, code and causes in catch and in a job's report", async () => {
    class Printer extends RootAgent {
      async start() {
        const printer: any = this.use('printer' as any)
        for (const method of ['test', 'absent']) {
          await printer[method]().catch(({ name, code, cause }) =>
            this.emit([name, code, cause?.cause]),
          )
        }
        await printer.print('printed')
      }

      printed({ name, error, code, cause }) {
        this.emit([name, error, code, cause.message])
      }
    }
    const { world, a } = await network('a')
    const terms = { level: 'member', args: z.tuple([]), run: () => Promise.reject(jam()) }
    a.provide('printer', { test: { ...terms, kind: 'read' }, print: { ...terms, kind: 'job' } })
    const agent = a.launch(Printer)
    await world.run(second)

    const [caught, refused, reported] = a.eventsOf(agent)
    assert.deepEqual(caught, ['RangeError', 'EJAM', { tray: 2 }])
    assert.equal(refused[1], 'not-found')
    assert.deepEqual(reported, ['RangeError', 'Jammed', 'EJAM', 'Dust'])
  })

  it('of a turn keeps them in onError and in the log, away from home too', async () => {
    class Thrower extends RootAgent {
      start() {
        this.go('b', 'arrived')
      }

      arrived() {
        throw new AggregateError([jam()], 'None worked', { cause: jam() })
      }
    }
    class Teller extends Thrower {
      onError({ error }) {
        this.emit([error.name, error.errors[0].code, error.cause.cause.cause])
      }
    }
    const { world, a } = await network('a', 'b')
    const [thrower, teller] = [a.launch(Thrower), a.launch(Teller)]
    await world.run(10 * second)

    assert.deepEqual(a.eventsOf(teller), [['AggregateError', 'EJAM', { tray: 2 }]])
    assert.match(
      a.core.dock.get(thrower).failure,
      /\n {2}Caused by RangeError \[EJAM\]: Jammed\n {4}Caused by Error: Dust\n {6}Caused by {"tray":2}$/,
    )
  })

  describe('in the real sandbox', () => {
    const { run } = sandboxWith({ threads: 1 })

    it('comes in from a service, is logged and stored, and goes out whole', async () => {
      const turn = { callService: () => Promise.reject(jam()) }
      const kept = await run("await this.use('s').m().catch(e => this.log(this.state.e = e))", turn)
      assert.match(kept.logs[0], /^RangeError \[EJAM\]: Jammed\n {2}Caused by Error: Dust/)

      const { error } = await run('throw this.state.e', { input: { state: kept.state } })
      const { stack: _, ...record } = error
      assert.deepEqual(record, {
        name: 'RangeError',
        message: 'Jammed',
        code: 'EJAM',
        cause: { name: 'Error', message: 'Dust', cause: { value: '{"tray":2}' } },
      })
    })
  })
})
