import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { bundleAgent } from '../../../../../node/doors/bundling/bundle-agent.ts'
import { MiB } from '../../../../../node/limits.ts'
import {
  connected,
  eventually,
  onLoopback,
  type PeerProcess,
} from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'

describe('copying between real peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  let g: PeerProcess
  const large = randomBytes(48 * MiB)

  const cp = (source, target, asker = a, onProgress?, signal?) =>
    asker.client.call('cp', { source, target }, onProgress, signal)
  const read = path => fs.readFileSync(lab.path(path))
  const treeOf = path =>
    fs
      .readdirSync(lab.path(path), { recursive: true })
      .sort()
      .map(name => [
        name,
        fs.statSync(lab.path(join(path, name))).isFile() && read(join(path, name)),
      ])
  const partialsIn = path =>
    fs.existsSync(lab.path(path))
      ? fs.readdirSync(lab.path(path)).filter(name => name.startsWith('.are-partial-'))
      : []
  const errand = async (route, source, target, ungranted = false) => {
    const code = await bundleAgent(join(import.meta.dirname, '../abilities/errand.ts'))
    const args = { route, call: ['files', 'copy', source, target] }
    return a.result((await a.client.call('run', { ...code, args, ungranted })).agent)
  }
  /** Stops the source's process once a part of the large file has been written. */
  async function halfway(folder, signal?) {
    const seen = []
    const copying = cp('b:from/large', `c:to/${folder}/`, a, it => seen.push(it), signal)
    const size = () =>
      partialsIn(`to/${folder}`).map(it => fs.statSync(lab.path(`to/${folder}/${it}`)).size)
    const isOver = copying.then(() => true)
    isOver.catch(() => {})
    while (!(size()[0] > 0)) assert.ok(!(await Promise.race([isOver, setTimeout(1)])), 'too quick')
    b.signal('SIGSTOP')
    assert.ok(!fs.existsSync(lab.path(`to/${folder}/large`)))
    return { copying, seen }
  }

  before(async () => {
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    const { token } = await a.client.call('invite', { level: 'guest' })
    g = await lab.peer('g').up('--name', 'g', '--join', token, ...onLoopback)
    await connected([a, b, c, g])
    lab.file('from/large', large)
    lab.file('from/tree/empty', '')
    lab.file('from/tree/späce d/-x: y.txt', 'text')
    lab.file('from/tree/deep/er/block', randomBytes(MiB + 1))
    for (let n = 0; n < 260; n++) lab.file(`from/tree/many/${n}`, String(n))
    fs.chmodSync(lab.file('from/tree/run.sh', '#!/bin/sh'), 0o700)
    fs.mkdirSync(lab.path('from/tree/hollow'))
    await b.client.call('share', { name: 'from', folder: lab.path('from') })
    await c.json('share', 'to', dirname(lab.file('to/keep', '')), '--write', '--to', 'a')
  })
  afterEach(() => b.signal('SIGCONT'))

  it('takes a folder from one peer to another, and a second time moves no bytes', async () => {
    const copied = await a.json('cp', 'b:from/tree', 'c:to/copy')
    assert.deepEqual(copied, { files: 264, bytes: MiB + 1 + 4 + 9 + 670 })
    assert.deepEqual(treeOf('to/copy'), treeOf('from/tree'))
    assert.equal(fs.statSync(lab.path('to/copy/run.sh')).mode & 0o777, 0o700)
    lab.file('to/copy/many/7', '8')
    let last
    assert.deepEqual(await cp('b:from/tree', 'c:to/copy', a, it => (last = it)), copied)
    assert.equal(last.keptBytes, copied.bytes - 1)
    assert.deepEqual(treeOf('to/copy'), treeOf('from/tree'))
    const audit = await c.client.call('audit', {})
    assert.ok(audit.some(it => it.agent === 'User@a' && /copies to "copy"/.test(it.reason)))
  })

  it('goes to and from local paths, and within one peer', async () => {
    await cp('b:from/tree/deep', lab.path('local/made/'))
    assert.deepEqual(treeOf('local/made/deep'), treeOf('from/tree/deep'))
    await cp('b:from/tree/run.sh', lab.path('local'))
    await cp(lab.path('local/run.sh'), 'c:to/up/renamed')
    await cp('c:to/up/renamed', 'c:to')
    assert.equal(String(read('to/renamed')), '#!/bin/sh')
    assert.deepEqual(await cp('c:to/up', 'c:to/up/inner'), { files: 1, bytes: 9 })
  })

  it('refuses a member with no grant, a guest, and a reader below the level', async () => {
    const refused = (copying, message) => assert.rejects(copying, { code: 'forbidden', message })
    await refused(
      cp('b:from/large', 'c:to/no', b),
      /User@b may not change the share to at c.*--write --to b/,
    )
    await refused(cp('b:from/large', 'c:to/no', c), /its owner has no grant/)
    await refused(cp(lab.path('from/large'), 'c:to/no', g), /User@g is a guest at c/)
    await refused(cp('b:from/large', lab.path('to/no'), g), /from needs the level member/)
    await b.client.call('share', { name: 'own', folder: lab.path('from'), level: 'owner' })
    await refused(cp('b:own/large', 'c:to/no'), /own needs the level owner/)
    assert.ok(!fs.existsSync(lab.path('to/no')))
    for (const [peer, agent] of [
      [c, 'User@b'],
      [b, 'User@g'],
    ]) {
      const audit = await peer.client.call('audit', {})
      assert.ok(audit.some(it => it.kind === 'refusal' && it.agent === agent))
    }
  })

  it('is a job for agents, whose route and launch count at each end', async () => {
    const sides = ['b:from/tree/run.sh', 'c:to/job']
    const refusals = [
      [await errand(['b'], ...sides), /route includes b, with no such grant/],
      [await errand(['b', 'a'], ...sides), /route includes b, with no such grant/],
      [await errand(['g', 'a'], ...sides), /route includes g/],
      [await errand([], ...sides, true), /launched without grants/],
    ]
    for (const [{ code, error }, why] of refusals) {
      assert.match(error, why)
      assert.equal(code, 'forbidden')
    }
    assert.match((await errand([], lab.path('from/large'), 'c:to/job')).error, /not of the form/)
    assert.ok(!fs.existsSync(lab.path('to/job')))
    assert.deepEqual((await errand([], ...sides)).result, { files: 1, bytes: 9 })
  })

  it('follows no link out of either side, and says what it has skipped', async () => {
    const secret = lab.file('outside/secret', 'secret')
    lab.file('from/links/real', 'real')
    fs.symlinkSync('real', lab.path('from/links/inner'))
    fs.symlinkSync(secret, lab.path('from/links/outer'))
    fs.symlinkSync('.', lab.path('from/links/loop'))
    await a.refuses(4, /Skipped 2 .*(loop, outer|outer, loop)/, 'cp', 'b:from/links', 'c:to/')
    assert.deepEqual(fs.readdirSync(lab.path('to/links')).sort(), ['inner', 'real'])
    fs.symlinkSync(dirname(secret), lab.path('to/trap'))
    await assert.rejects(cp('b:from/links/real', 'c:to/trap/secret'), { code: 'forbidden' })
    await assert.rejects(cp('b:from/links/outer', 'c:to/x'), { code: 'not-found' })
    await assert.rejects(cp('b:from/../outside', 'c:to/x'), { code: 'invalid' })
    await assert.rejects(cp(join(a.home, 'owner.key'), 'c:to/x'), { code: 'forbidden' })
    assert.equal(String(read('outside/secret')), 'secret')
  })

  it('names what is wrong with a side', async () => {
    await assert.rejects(cp('z:from/x', 'c:to'), /No peer is named "z"/)
    await assert.rejects(cp('b:/etc/passwd', 'c:to'), /names no share/)
    await assert.rejects(cp('b:nope/x', 'c:to'), /b has no share "nope"/)
    await assert.rejects(cp(lab.path('none'), 'c:to'), /none does not exist/)
    await assert.rejects(cp('b:from/tree', 'c:to/keep'), /"keep" is a file/)
  })

  it('goes on within a file by itself, after its source was killed', async () => {
    const { copying, seen } = await halfway('killed')
    await b.kill()
    await b.up()
    await copying
    assert.ok(seen.at(-1).keptBytes > 0)
    assert.ok(read('to/killed/large').equals(large))
    assert.deepEqual(partialsIn('to/killed'), [])
    await connected([a, b, c])
  })

  it('finds by the hash that what a cancelled copy has left is damaged', async () => {
    const leaving = new AbortController()
    await halfway('damaged', leaving.signal)
    leaving.abort()
    await c.kill()
    b.signal('SIGCONT')
    const partial = lab.path(`to/damaged/${partialsIn('to/damaged')[0]}`)
    fs.writeFileSync(partial, 'damage', { flag: 'r+' })
    await a.misses(c)
    await assert.rejects(cp('b:from/large', 'c:to/damaged/'), /c is not connected/)
    await c.up()
    await connected([a, b, c])
    await cp('b:from/large', 'c:to/damaged/')
    assert.ok(read('to/damaged/large').equals(large))
  })

  it('fails for a source that is rewritten meanwhile, but not for one that grows', async () => {
    const torn = await halfway('torn')
    fs.writeFileSync(lab.path('from/large'), 'other', { flag: 'r+' })
    b.signal('SIGCONT')
    await assert.rejects(torn.copying, /"large" changed while it was copied/)
    assert.deepEqual(treeOf('to/torn'), [])
    lab.file('from/large', large)
    const grown = await halfway('grown')
    fs.appendFileSync(lab.path('from/large'), 'more')
    b.signal('SIGCONT')
    await grown.copying
    assert.ok(read('to/grown/large').equals(large))
  })

  it('stops at once when the grant is withdrawn, and leaves nothing', async () => {
    const { copying } = await halfway('withdrawn')
    await c.client.call('unshare', { name: 'to' })
    await assert.rejects(copying, { code: 'forbidden', message: /stopped partway/ })
    await eventually('the partial file to go', () => treeOf('to/withdrawn').length === 0)
  })
})
