import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { create } from 'tar'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

describe('the commands for the warehouse', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })

  const add = (peer: PeerProcess, ...paths: string[]) => peer.client.call('add', { paths })
  const found = async (words: string) =>
    (await a.client.call('search', { words })).results.map(({ name }) => name)
  const tarballsOf = (peer: PeerProcess) => {
    const folder = join(peer.home, 'warehouse/tarballs')
    return readdirSync(folder).map(name => join(folder, name))
  }

  it('`add` takes odd manifests, `list` shows them, and a broken one stops nothing', async () => {
    lab.package('tree/one', { name: 'one', license: { type: 'MIT' }, keywords: 'red, green' })
    lab.package('tree/two', { name: 'two', version: 'v2.0.0', author: 'Ada <ada@example.com>' })
    lab.package('tree/three', { name: 'three', licenses: [{ type: 'MIT' }, { type: 'ISC' }] })
    lab.file('tree/bom/package.json', '\uFEFF{"name": "bom", "version": "1.0.0"}')
    lab.file('tree/broken/package.json', '{"name": ')
    const { added, skipped } = await b.json('add', lab.path('tree'))
    assert.equal(added, 4)
    assert.deepEqual(
      skipped.map(({ path }) => path),
      [lab.path('tree/broken')],
    )
    assert.match(skipped[0].reason, /not valid JSON/)
    assert.deepEqual(
      (await b.json('list')).map(it => [it.name, it.version, it.license, it.author, it.keywords]),
      [
        ['bom', '1.0.0', '', '', []],
        ['one', '1.0.0', 'MIT', '', ['red', 'green']],
        ['three', '1.0.0', 'MIT OR ISC', '', []],
        ['two', '2.0.0', '', 'Ada', []],
      ],
    )
  })

  it('`add` fails when all that it was given is broken', async () => {
    await a.refuses(1, /skipped .*junk\.tgz/, 'add', lab.file('junk.tgz', 'not a tarball'))
  })

  it('`search` shows the journey, and names every peer that holds a result', async () => {
    const folder = lab.package('yaml', { name: 'tiny-yaml', description: 'Parses YAML' })
    await Promise.all([add(a, folder), add(b, folder)])
    const { stdout, stderr } = await a.are('search', 'parse', 'yaml', '--json')
    const { results, visited, missed } = JSON.parse(stdout)
    assert.deepEqual(
      results.map(({ name, version, peers }) => ({ name, version, peers })),
      [{ name: 'tiny-yaml', version: '1.0.0', peers: ['a', 'b'] }],
    )
    assert.deepEqual([visited, missed], [['a', 'b'], []])
    assert.match(stderr, /CRAgent[\d.]+@a sets out: a → b\n.*a: 1 match.*\n.*b: 1 match/)
  })

  it('`search` succeeds when it finds nothing', async () => {
    assert.deepEqual((await a.json('search', 'xyzzy')).results, [])
  })

  it('`search` finds a scoped package by its full name, its scope or its name', async () => {
    await add(b, lab.package('scoped', { name: '@acme/sprocket' }))
    for (const words of ['@acme/sprocket', 'acme', 'sprocket']) {
      assert.deepEqual(await found(words), ['@acme/sprocket'], words)
    }
  })

  it('the next search knows of a package that was just added or removed', async () => {
    await add(b, lab.package('mayfly', { name: '@brief/mayfly' }))
    assert.deepEqual(await found('mayfly'), ['@brief/mayfly'])
    await b.json('remove', '@brief/mayfly@1.0.0')
    assert.deepEqual(await found('mayfly'), [])
    await b.refuses(1, /does not hold @brief\/mayfly/, 'remove', '@brief/mayfly')
  })

  it('`add` warns of the nested packages of one that is named alone', async () => {
    const outer = lab.package('app/node_modules/outer', { name: 'outer' })
    const inner = lab.package('app/node_modules/outer/node_modules/inner', { name: 'inner' })
    assert.match((await add(b, outer)).warnings.join(), /outer.node_modules were not added/)
    assert.deepEqual((await add(b, outer, inner)).warnings, [])
    assert.deepEqual((await add(b, lab.path('app/node_modules'))).warnings, [])
  })

  it('`remove` says where a copy is left', async () => {
    await add(b, lab.tarball('echo', { name: 'echo' }))
    await (await fetch(`${a.ready.api}/npm/echo/-/echo-1.0.0.tgz`)).arrayBuffer()
    // A visit brings the summary of a up to date, without waiting for its notice.
    await b.client.call('search', { words: 'echo' })
    assert.match((await b.are('remove', 'echo')).stderr, /still find a copy at a\./)
    await a.client.call('remove', { name: 'echo' })
    assert.deepEqual(await found('echo'), [])
  })

  it('searches that run at once each get their own answer', async () => {
    const names = Array.from({ length: 12 }, (_, at) => `only${'abcdefghijkl'[at]!.repeat(6)}`)
    await add(b, ...names.map(name => lab.package(name, { name })))
    const answers = await Promise.all(names.map(found))
    assert.deepEqual(
      answers.map(([best]) => best),
      names,
    )
  })

  it('`get` unpacks the newest fitting version from another peer', async () => {
    for (const version of ['1.2.0', '1.10.0', '2.0.0']) {
      lab.package(`${version}/package`, { name: 'pad', version }, { 'lib/pad.js': `// ${version}` })
      const file = lab.path(`pad-${version}.tgz`)
      await create({ file, gzip: true, cwd: lab.path(version) }, ['package'])
      await add(b, file)
    }
    const out = lab.path('out/pad')
    assert.deepEqual(await a.json('get', 'pad@^1', '--out', out), {
      name: 'pad',
      version: '1.10.0',
      from: 'b',
      addedBy: 'b',
    })
    assert.equal(readFileSync(join(out, 'lib/pad.js'), 'utf8'), '// 1.10.0')
    await a.refuses(1, /is not empty/, 'get', 'pad', '--out', out)
    await a.refuses(1, /fits 3\. They have 2\.0\.0/, 'get', 'pad@3', '--out', lab.path('out/3'))
  })

  it('`get` unpacks nothing from a damaged tarball, and takes a sound copy instead', async () => {
    const file = lab.tarball('fragile', { name: 'fragile' })
    const before = tarballsOf(a)
    await add(a, file)
    const tarball = tarballsOf(a).find(file => !before.includes(file))!
    const bytes = readFileSync(tarball)
    bytes[bytes.length - 20]! ^= 1
    writeFileSync(tarball, bytes)

    const out = lab.path('out/fragile')
    await b.refuses(1, /From a: .*does not match the hash/, 'get', 'fragile', '--out', out)
    assert.ok(!existsSync(out))
    await add(b, file)
    assert.equal((await a.client.call('get', { name: 'fragile', out })).from, 'b')
  })

  it("an agent fetches a package into its owner's warehouse, but changes no one else's", async () => {
    await add(b, lab.tarball('wanted', { name: 'wanted' }))
    const members = `
      async start() { await this.use('warehouse').fetch('fetched', 'wanted') }
      fetched({ result }) { this.state.from = result.from; this.go('b', 'remove') }
      async remove() {
        const refusal = await this.use('warehouse').remove('wanted').catch(error => error.message)
        this.finish([this.state.from, refusal])
      }`
    const [from, refusal] = await a.result(await a.launch(lab.file('f.ts', agentSource(members))))
    assert.equal(from, 'b')
    assert.match(refusal, /owner/)
    const { results } = await a.client.call('search', { words: 'wanted' })
    assert.deepEqual([results[0]!.peers, results[0]!.addedBy], [['a', 'b'], ['b']])
  })
})
