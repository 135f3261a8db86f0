import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { connected, eventually, type PeerProcess } from './processes.ts'
import { useLab } from './scene.ts'

/** A restart takes seconds, so CI has fewer than the full run's `KILLS=30`. */
const kills = Number(process.env.KILLS ?? 10)

describe('journeys on real peers', () => {
  const lab = useLab()
  let peers: PeerProcess[]
  let a: PeerProcess
  before(async () => {
    peers = await lab.network('a', 'b', 'c')
    ;[a] = peers
  })

  it('build, retry, wait for approval and deploy, as the manual has it', async () => {
    const manual = readFileSync('docs/journeys.md', 'utf8')
    const source = /```ts\n(\/\/ release\.ts[^`]*(?:`[^`\n]*`[^`]*)*)```/.exec(manual)[1]
    const flaky = `test -e ${lab.path('tried')} || { touch ${lab.path('tried')}; exit 1; }`
    const file = lab.file(
      'release.ts',
      source
        .replace(`'build-1', shell, ['make', `, `'b', shell, ['sh', '-c', '${flaky}', `)
        .replace(`['web-1', 'web-2'], shell, ['deploy'`, `['b', 'c'], shell, ['echo'`),
    )
    await peers[1].json('allow', 'exec', '--to', 'a')
    const { agent } = await a.json('run', file, '--name', 'release', '--args', '{version: "1.4"}')
    await eventually('the build', async () => (await a.emitted(agent)).length)
    const { stdout } = await a.are('inspect', 'release')
    assert.match(stdout, /at release\.ts:13:\d+ to receive a message/)
    assert.match(stdout, /shell\tb\t1\t\d+ ms\tError: sh failed[\s\S]*shell\tb\t2\t\d+ ms\tdone/)
    await a.json('send', 'release', '--content', 'true')
    const [atB, atC] = await a.result(agent)
    assert.deepEqual([atB, atC.error.code], [{ peer: 'b', value: '1.4\n' }, 'forbidden'])
    assert.match(
      (await a.are('inspect', 'release')).stdout,
      /has ended[\s\S]*shell\tc\t1\t.*forbidden/,
    )
  })

  it(`survive ${kills} kills in 1,000 steps and hops`, async () => {
    const apart = Math.floor(960 / kills)
    const file = lab.file(
      'long.ts',
      `export const add = async (host, [sum, n]) => { await new Promise(done => setTimeout(done, 2)); return sum + n }
      export default async trip => {
        const peers = ['a', 'b', 'c']
        let sum = 0
        for (let n = 1; n <= 1000; n++) {
          if (n % 10 === 0) await trip.go(peers[(n / 10) % 3], { timeoutMs: 600_000 })
          else sum = await trip.at(peers[n % 3], add, [sum, n], { timeoutMs: 600_000 })
          trip.emit(n)
          // It waits to be let go, so that every kill finds it at work.
          if (n % ${apart} === 0 && n <= ${apart * kills}) await trip.receive()
        }
        return sum
      }`,
    )
    const agent = await a.launch(file)
    for (let kill = 1; kill <= kills; kill++) {
      await eventually(
        'progress',
        async () => (await a.emitted(agent)).length >= apart * kill,
        120_000,
      )
      await a.client.call('send', { agent, content: 'on', performative: 'inform' })
      await sleep((kill * 37) % 120)
      const victim = peers[(kill + (kill >> 2)) % 3]
      await victim.kill()
      await victim.up()
    }
    const numbers = Array.from({ length: 1000 }, (_, index) => index + 1)
    const sum = numbers.filter(n => n % 10 !== 0).reduce((total, n) => total + n)
    assert.equal(await a.result(agent), sum)
    assert.deepEqual(await a.emitted(agent), numbers)
  })

  it('are recovered from a peer that is lost, and map 200 items while it dies for good', async () => {
    await connected(peers)
    const away = await a.launch(
      lab.file(
        'away.ts',
        `export default async trip => { await trip.go('c'); return [(await trip.receive()).content, trip.here] }`,
      ),
    )
    await eventually('a copy from after its arrival', async () =>
      (await a.client.call('checkpoints', { agent: away })).some(({ peer }) => peer === 'c'),
    )
    const file = lab.file(
      'squares.ts',
      `export async function square(host, n) {
        await new Promise(done => setTimeout(done, 60))
        return [n * n, host.name]
      }
      export default trip => trip.map(square, Array.from({ length: 200 }, (_, n) => n))`,
    )
    const agent = await a.launch(file)
    await eventually('work at c', async () => {
      const { attempts } = (await a.client.call('inspect', { agent })).journey.timeline
      return attempts.some(({ peer, status }) => peer === 'c' && status === 'done')
    })
    await peers[2].kill()
    const values = await a.result(agent)
    assert.deepEqual(
      values.map(([value]) => value),
      Array.from({ length: 200 }, (_, n) => n * n),
    )
    const atC = values.filter(([, peer]) => peer === 'c').length
    assert.ok(atC > 0 && atC < 66, `${atC} were done at c`)

    await a.json('recover', away)
    await a.client.call('send', { agent: away, content: 'hello', performative: 'inform' })
    assert.equal((await a.result(away))[0], 'hello')
  })
})
