import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { setTimeout } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import {
  OverCpuLimit,
  Preempted,
  withinCpuTime,
} from '../../../../node/platform/threads/cpu-limit.ts'
import { CpuStopwatch } from '../../../../node/platform/threads/cpu-time.ts'
import { setRunningTimeout } from '../../../../node/platform/threads/running-timeout.ts'
import { sandboxWith } from '../sandbox/scene.ts'

function compute(cpuMs) {
  for (const stopwatch = new CpuStopwatch(); stopwatch.elapsedMs < cpuMs; );
  return 'done'
}

describe('on a machine with four times more work than cores', () => {
  const { run } = sandboxWith({ computeMs: 400 })
  let crowd: Worker[]
  before(async function () {
    if (process.platform !== 'linux') this.skip()
    await run('')
    const spin = () => new Worker('for (;;);', { eval: true, execArgv: [] })
    crowd = Array.from({ length: 4 * availableParallelism() }, spin)
    await Promise.all(crowd.map(worker => once(worker, 'online')))
  })
  after(() => Promise.all(crowd?.map(worker => worker.terminate()) ?? []))

  it('a turn may take longer than its limit, and pays only for what it used', async () => {
    let charged = 0
    const body = 'for (const until = Date.now() + 600; Date.now() < until; );'
    const outcome = await run(body, { onTime: cpuMs => (charged = cpuMs) })
    assert.deepEqual([outcome.error, charged > 0, charged < 400], [undefined, true, true])
  })

  it('runaways are still stopped, also one that swallows the interrupt', async () => {
    for (const body of ['for (;;);', 'for (;;) new Promise(() => { for (;;); })'])
      assert.match((await run(body)).error.message, /computed for too long/)
  })

  it('a task that cannot be interrupted gets all of its CPU time, and no endless one', () => {
    const persist = task => {
      for (;;) {
        try {
          return withinCpuTime(100, task)
        } catch (error) {
          if (!(error instanceof Preempted)) throw error
        }
      }
    }
    assert.equal(
      persist(() => compute(60)),
      'done',
    )
    assert.throws(() => persist(() => compute(Infinity)), OverCpuLimit)
  })

  it('a timeout leaves out the wait for a core, and still ends', async () => {
    const timedOut = Promise.withResolvers()
    setRunningTimeout(() => timedOut.resolve('timeout'), 1000)
    assert.equal(await Promise.race([timedOut.promise, setTimeout(1500, 'not yet')]), 'not yet')
    await timedOut.promise
  })
})

describe('in a process that is paused', () => {
  it('a timeout leaves out the pause', async () => {
    const module = new URL('../../../../node/platform/threads/running-timeout.ts', import.meta.url)
    const program = `const { setRunningTimeout } = await import(${JSON.stringify(module)})
      setRunningTimeout(() => console.log('timeout'), 2000)
      setTimeout(() => console.log('answer'), 2500)
      console.log('started')`
    const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program])
    await once(child.stdout, 'data')
    child.kill('SIGSTOP')
    await setTimeout(3000)
    child.kill('SIGCONT')
    assert.equal((await child.stdout.toArray()).join(''), 'answer\ntimeout\n')
  })
})
