import assert from 'node:assert/strict'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { eventually, onLoopback, type PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

const watcherFile = fileURLToPath(
  new URL('../../../../examples/log-watcher/watcher.ts', import.meta.url),
)

const statusesIn = ({ agents }) => agents.map(({ peer, status }) => `${peer} ${status}`)

describe('agents that run for months', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let writing: NodeJS.Timeout | undefined
  before(async () => {
    ;[a, b, c] = await lab.network('a', 'b', 'c')
  })
  after(() => clearInterval(writing))

  /** The example's next version, which marks each line with what `static upgrade` was told. */
  function nextWatcher(upgrade: string): string {
    const source = readFileSync(watcherFile, 'utf8')
      .replace(
        'static version = 1',
        `static version = 2\n static upgrade(saved, from) { ${upgrade} }`,
      )
      .replace('this.emit({ peer, text })', 'this.emit({ peer, text, marks: this.state.marks })')
    return lab.file('watcher.ts', source)
  }

  it('upgrades the watcher on three peers, one of them off, with no line missed or repeated', async () => {
    const peers = [a, b, c]
    const logs = peers.map(({ name }) => lab.file(`logs-${name}/app.log`, ''))
    for (const peer of peers) await peer.json('share', 'logs', lab.path(`logs-${peer.name}`))
    let written = 0
    writing = setInterval(() => {
      written++
      for (const log of logs) appendFileSync(log, `${written}\n`)
    }, 20)
    const group = ['--group', 'watchers']
    const args = ['--args', '{from: "start", everyMs: 100}']
    const launched = await a.json('run', watcherFile, '--at', 'all', ...group, ...args)
    assert.deepEqual(statusesIn(launched), ['a running', 'b running', 'c running'])

    // As a user's script would: it follows, and goes on from the last id that it has.
    const events: any[] = []
    const follow = () => {
      const after = String(events.at(-1)?.id ?? 0)
      const child = a.spawn(['events', ...group, '--follow', '--after', after, '--json'])
      createInterface({ input: child.stdout! }).on('line', line => {
        const event = JSON.parse(line)
        if (!('error' in event)) events.push(event)
      })
      return once(child, 'close')
    }
    const valuesOf = ({ name }) => events.filter(({ peer }) => peer === name).map(one => one.value)
    const untilEach = (what: string, holds: (value) => unknown) =>
      eventually(what, () => peers.every(peer => valuesOf(peer).some(holds)))
    let following = follow()
    await untilEach('a line from each peer', Boolean)

    const faulty = nextWatcher('throw new Error("not yet")')
    await a.refuses(1, /a: .*not yet.*b: .*not yet.*c: .*not yet/s, 'upgrade', ...group, faulty)

    await c.kill()
    await a.misses(c)
    const next = nextWatcher('return { ...saved, marks: [...(saved.marks ?? []), from] }')
    const upgraded = await a.json('upgrade', ...group, next)
    assert.deepEqual(statusesIn(upgraded), ['a done', 'b done', 'c waiting'])
    const pending = (await a.json('agents', ...group)).map(row => row.pending)
    assert.deepEqual(pending, [undefined, undefined, 'upgrade'])

    await a.kill()
    await following
    await Promise.all([a.up(), c.up()])
    following = follow()
    await untilEach('a line from the new code at each peer', value => value.marks)
    clearInterval(writing)
    await untilEach('the last line', value => value.text === String(written))
    assert.deepEqual(statusesIn(await a.json('kill', ...group)), ['a done', 'b done', 'c done'])
    assert.deepEqual(await following, [0, null])

    const lines = Array.from({ length: written }, (_, at) => String(at + 1))
    for (const peer of peers) {
      const values = valuesOf(peer)
      assert.deepEqual(
        values.map(value => value.text),
        lines,
      )
      assert.deepEqual([values[0].marks, values.at(-1).marks], [undefined, [1]])
    }
    assert.ok(events.every(({ id }, at) => id === at + 1))
  })

  it('runs a schedule at another peer, gives it new code, and removes it', async () => {
    const job = (word: string) =>
      lab.file('job.ts', agentSource(`start() { this.finish('${word} at ' + this.here.name) }`))
    const flags = ['--cron', '* * * * * *', '--tz', 'asia/tokyo', '--at', 'b', '--name', 'job']
    assert.equal((await a.json('run', job('old'), ...flags)).tz, 'Asia/Tokyo')
    await a.refuses(2, /minute: 61/, 'run', job('old'), '--cron', '61 * * * *')
    await a.refuses(1, /job is a schedule/, 'upgrade', 'job', job('old'))
    const untilResult = (result: string) =>
      eventually(result, async () => {
        const [{ runs }] = await a.client.call('schedules', { schedule: 'job' })
        const last = runs.find(({ status }) => status === 'finished')
        return last && (await a.result(last.agent)) === result
      })
    await untilResult('old at b')
    await a.json('schedules', 'upgrade', 'job', job('new'))
    await untilResult('new at b')
    await a.json('schedules', 'remove', 'job')
    assert.deepEqual(await a.json('schedules'), [])
  })

  it('gives an agent to a peer that joins, and stops waiting for one that is revoked', async () => {
    const file = lab.file('hello.ts', agentSource('start() { this.finish(this.here.name) }'))
    await c.kill()
    await a.misses(c)
    const flags = ['--at', 'all', '--group', 'hello']
    assert.equal(statusesIn(await a.json('run', file, ...flags))[2], 'c waiting')
    await a.json('revoke', 'c')
    const { token } = await a.client.call('invite', {})
    await lab.peer('d').up('--name', 'd', '--join', token, ...onLoopback)
    await eventually('every agent to end', async () => {
      const agents = await a.client.call('group-agents', { group: 'hello' })
      return statusesIn({ agents }).join() === 'a finished,b finished,c failed,d finished'
    })
    const { agents } = await a.json('run', file, '--at', 'b,d', '--wait')
    assert.deepEqual(
      agents.map(({ result }) => result),
      ['b', 'd'],
    )
  })
})
