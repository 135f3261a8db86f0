import assert from 'node:assert/strict'
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { relative } from 'node:path'
import { eventually } from '../../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../../end-to-end/scene.ts'

const service = (answer: string) => `
  const atLoad = process.cwd()
  export default { name: 'own', methods: { ask: () => ${answer} } }`

const asker = agentSource(`
  async start() {
    const failure = ({ code, cause }) => ({ code, cause: cause?.message })
    this.finish(await this.use('own').ask().catch(failure))
  }`)

/** Until its third attempt it waits for a program, which takes no notice of a first SIGTERM. */
const worker = `
  import { spawn } from 'node:child_process'
  import { once } from 'node:events'
  import { appendFileSync } from 'node:fs'
  const program = \`
    const note = text => fs.appendFileSync(process.argv[1], text + '\\\\n')
    process.once('SIGTERM', () => setTimeout(() => (note('end'), process.exit()), 300))
    setTimeout(() => {}, 60_000)
    note('begin')\`
  export default { name: 'own', methods: { work: { kind: 'job', async run([file], { job }) {
    appendFileSync(file, job.id + ' ' + job.attempt + '\\n')
    if (job.attempt === 3) return 'done'
    await once(spawn(process.execPath, ['-e', program, file], { stdio: 'ignore' }), 'exit')
  } } } }`

describe("an operator's service across restarts", () => {
  const lab = useLab()

  it('is remembered, in one working folder, until it is replaced or forgotten', async () => {
    const [a] = await lab.network('a')
    const ask = async () => a.result(await a.launch(lab.file('asker.ts', asker)))
    const restart = async (...flags: string[]) => {
      await a.kill('SIGTERM')
      await a.up(...flags)
    }
    const findings = async () =>
      (await a.client.call('doctor', {})).findings.filter(({ topic }) => topic === 'config')
    const home = realpathSync(a.home)

    const first = lab.file('first.ts', service('[atLoad, process.cwd()]'))
    await restart('--service', relative('.', first))
    assert.deepEqual(await ask(), [home, home])
    await restart()
    assert.deepEqual(await ask(), [home, home])

    const failure = "Object.assign(new Error('No.', { cause: new Error('why') }), { code: 'E_NO' })"
    const second = lab.file('second.ts', service(`Promise.reject(${failure})`))
    await restart('--service', second)
    await restart()
    assert.deepEqual([await ask(), await findings()], [{ code: 'E_NO', cause: 'why' }, []])

    rmSync(second)
    await restart()
    const [{ message }] = await findings()
    assert.match(message, /second.ts does not exist.*--forget-service .*second.ts/)

    await restart('--forget-service', second)
    await restart()
    assert.deepEqual([await ask(), await findings()], [{ code: 'not-found' }, []])
  })

  it("numbers a job's attempts under one id, and ends the last one's program first", async function () {
    if (process.platform !== 'linux') this.skip()
    const [b] = await lab.network('b')
    await b.kill('SIGTERM')
    await b.up('--service', lab.file('worker.ts', worker))
    const file = lab.path('attempts')
    const noted = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [])
    const source = agentSource(`
      async start() { await this.use('own').work('report', ${JSON.stringify(file)}) }
      report({ result, error }) { this.finish(result ?? error) }`)
    const agent = await b.launch(lab.file('employer.ts', source))

    for (const lines of [2, 5]) {
      await eventually('the program to begin', () => noted().length === lines)
      await b.kill('SIGKILL')
      await b.up()
    }
    assert.equal(await b.result(agent), 'done')
    const [id] = noted()[0].split(' ')
    assert.deepEqual(noted(), [`${id} 1`, 'begin', 'end', `${id} 2`, 'begin', 'end', `${id} 3`])
  })
})
