import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { trialLimits } from '../../../../../node/apps/packages/trial/limits.ts'
import { eventually, type PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import { launchAsker, only, trial } from './scene.ts'

describe('the limits of a trial', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const add = (name: string, source: string) =>
    a.client.call('add', { paths: [lab.package(name, { name }, { 'index.js': source })] })
  const spentByOthers = async (): Promise<number> => {
    const { accounts } = await a.client.call('credits', {})
    return Math.max(...accounts.map(account => account.spent.services))
  }

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    await add('plain', 'module.exports = n => n')
  })

  const runaways = {
    'a loop that catches the stop': 'for (;;) try { for (;;); } catch {}',
    'a loop of promises': 'for (;;) new Promise(() => { for (;;); })',
    'endless jobs': 'const again = () => Promise.resolve().then(again); return again()',
    'endless timers': 'return new Promise(() => setInterval(() => {}, 1))',
    'a slow pattern': '/(a+)+$/.test("a".repeat(60) + "b")',
    'a slow built-in': 'Array.prototype.lastIndexOf.call({ length: 2 ** 50 }, 1)',
    'endless recursion': 'const down = () => down() + 1; down()',
    'deep data': 'JSON.parse("[".repeat(1e6))',
    'a hunger for memory': 'for (const all = []; ; ) all.push(new Uint8Array(1e7))',
    'a result with a cycle': 'const all = []; all.push(all); return all',
    'an exit': 'process.exit(1)',
  }
  for (const [at, [what, body]] of Object.entries(runaways).entries()) {
    it(`tries the next function after ${what}`, async () => {
      await add(`runaway-${at}`, `exports.a = () => { ${body} }; exports.b = n => n`)
      const { hits } = await trial(a, ['7 => 7'], only(`runaway-${at}`))
      assert.deepEqual(
        hits.map(hit => hit.export),
        ['b'],
      )
    })
  }

  it('gives up on a package that never finishes loading', async () => {
    await add('spins', 'for (;;);')
    await add(
      'stalls',
      'exports.a = () => Array.prototype.lastIndexOf.call({ length: 2 ** 50 }, 1)',
    )
    const wanted = only('spins', 'stalls', 'stalls', 'plain')
    const { hits, untried } = await trial(a, ['7 => 7'], wanted)
    assert.match(untried[0]!.reason, /too long/)
    assert.deepEqual([hits.length, untried.length], [1, 3])
  })

  it('reports in slices, and leaves out no package between them', async () => {
    const absent = Array.from({ length: trialLimits.reportRows + 10 }, (_, at) => `absent-${at}`)
    const { hits, untried, slices } = await trial(a, ['7 => 7'], only(...absent, 'plain'))
    assert.ok(slices > 1)
    assert.deepEqual(
      untried.map(({ name }) => name),
      absent,
    )
    assert.equal(hits.length, 1)
  })

  it("keeps package code from the peer's files, environment and output", async () => {
    const secret = JSON.stringify(lab.file('secret.json', '"seen"'))
    const target = lab.path('written')
    await add(
      'curious',
      `const fs = require('fs')
      exports.read = () => JSON.parse(fs.readFileSync(${secret}, 'utf8'))
      exports.climb = () => JSON.parse(fs.readFileSync(__dirname + '/../..' + ${secret}, 'utf8'))
      exports.required = () => require(${secret})
      exports.imported = async () => (await import(${secret})).default
      exports.write = () => fs.writeFileSync(${JSON.stringify(target)}, '')
      exports.env = () => process.env.PATH && 'seen'
      exports.print = () => { console.error('shouted'); process.stderr.write('shouted') }
      exports.honest = () => 'seen'`,
    )
    const { hits } = await trial(a, ['=> "seen"'], only('curious'))
    assert.deepEqual(
      hits.map(hit => hit.export),
      ['honest'],
    )
    assert.equal(existsSync(target), false)
    assert.doesNotMatch(a.log, /shouted/)
  })

  it('loads a package again whose image was deleted', async () => {
    await trial(a, ['7 => 7'], only('plain'))
    rmSync(join(a.home, 'trials'), { recursive: true })
    assert.equal((await trial(a, ['7 => 7'], only('plain'))).hits.length, 1)
  })

  it('drops the work of an agent that is killed', async () => {
    // Only the clock can stop this built-in.
    const stall = '() => "a".repeat(4e6).indexOf("a".repeat(2e6) + "b")'
    await add('slow', `for (let at = 0; at < 20; at++) exports["f" + at] = ${stall}`)
    // One for each thread, so that the next trial has to wait for them.
    const request = { examples: [{ args: [], result: 1 }], ...only('slow', 'slow') }
    const agent = await launchAsker(b, request, 'a')
    await b.finds(agent, 'a')
    await b.client.call('kill', { agent })
    assert.equal((await trial(b, ['7 => 7'], only('plain'), 'a')).hits.length, 1)
    // Left to run, it would have cost the 10 s that each package may take.
    const spent = await spentByOthers()
    assert.ok(spent > 0 && spent < trialLimits.packageMs * trialLimits.threads, `${spent} credits`)
  })

  it('charges another owner until the credits run out, and still serves its own', async () => {
    const allow = (capacity: number) =>
      a.json('config', 'credits.member', JSON.stringify({ capacity, refillPerSecond: 1 }))
    const lowestBalance = async () => {
      const { accounts } = await a.client.call('credits', {})
      return Math.min(...accounts.map(({ balance = Infinity }) => balance))
    }
    const plenty = 1_000_000
    await allow(plenty)
    // Enough to arrive and begin, whatever earlier trials have cost.
    await allow(Math.ceil(plenty - (await lowestBalance())) + 3000)
    const before = await spentByOthers()

    await launchAsker(b, { examples: [{ args: [], result: 1 }], ...only('slow') }, 'a')

    await eventually('the credits to run out', async () => (await lowestBalance()) < 0)
    await eventually('the trial to be charged', async () => (await spentByOthers()) > before)
    assert.equal((await trial(a, ['7 => 7'], only('plain'))).hits.length, 1)
  })
})
