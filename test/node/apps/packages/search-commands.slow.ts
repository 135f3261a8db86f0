import assert from 'node:assert/strict'
import { eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the questions of a search', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const hooked = Array.from({ length: 12 }, (_, at) => `hooked-${at + 10}`)
  const add = (peer: PeerProcess, manifest, files = {}) => {
    const file = lab.tarball(`${peer.name}/${manifest.name}${manifest.version}`, manifest, files)
    return peer.client.call('add', { paths: [file] })
  }
  const search = (input: object) => a.client.call('search', input)
  const names = async (input: object) => (await search(input)).results.map(({ name }) => name)

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    for (const name of hooked) lab.tarball(`tree/${name}`, { name, scripts: { postinstall: 'x' } })
    await b.client.call('add', { paths: [lab.path('tree')] })
    await add(a, { name: 'kettle', license: 'MIT' }, { 'index.js': '\uFEFF// Steam\r\nboil()\r\n' })
    await add(
      b,
      { name: 'boiler', description: 'Heats water' },
      {
        'lib/heat.js': `\n\n${'x'.repeat(5000)};boil();${'y'.repeat(5000)}`,
        'README.md': 'boil()',
        'data.bin': '\0boil()',
      },
    )
  })

  it('`--grep` gives file and line, in source only', async () => {
    const { stdout } = await a.are('search', '--grep', 'boil\\(')
    assert.match(stdout, /^boiler@1.0.0 +at b; added by b\n +lib\/heat.js:3: …x+;boil\(\);y+…\n\n/)
    assert.match(stdout, /kettle@1.0.0 .*\n +index.js:2: boil\(\)\n$/)
    assert.deepEqual(await names({ grep: '^// steam$', ignoreCase: true }), ['kettle'])
  })

  it('`--grep` searches code that holds a NUL', async () => {
    const files = { 'index.js': '/*\0*/ lurk()', 'bin/run': '#!/bin/sh\n\0lurk' }
    await add(a, { name: 'odd', license: '' }, files)
    assert.equal((await search({ grep: 'lurk' })).results[0]!.lineCount, 2)
    await a.client.call('remove', { name: 'odd' })
  })

  it('words find a function as soon as it is added, and show how to use it', async () => {
    const code =
      '/** Takes off the lime.\n * @param {Kettle} vessel */\nexports.descaleKettle = vessel => {}'
    await add(b, { name: 'chores' }, { 'index.js': code })
    const { results, complete } = await search({ words: 'descale' })
    const [{ signature, summary, importLine }] = results[0]!.exports!
    const usage = [
      'descaleKettle(vessel: Kettle)',
      'Takes off the lime.',
      "import { descaleKettle } from 'chores'",
    ]
    assert.deepEqual([complete, signature, summary, importLine], [true, ...usage])
    const { stdout } = await a.are('search', 'lime')
    assert.deepEqual(
      stdout
        .split('\n')
        .slice(1, 4)
        .map(line => line.trim()),
      usage,
    )
    await b.client.call('remove', { name: 'chores' })
  })

  it('names the words that are too many to use', async () => {
    const words = [...Array.from({ length: 16 }, (_, at) => `w${at}`), 'the', 'kettle']
    const { stdout, stderr } = await a.are('search', ...words, '--json')
    assert.deepEqual(
      [JSON.parse(stdout).unusedWords, JSON.parse(stdout).complete],
      [['kettle'], false],
    )
    assert.match(stderr, /these were not used: kettle\.\n$/)
  })

  it('an audit shows all that fits, and says when a limit has cut it', async () => {
    const where = 'pkg.scripts?.postinstall'
    assert.deepEqual(await names({ where }), hooked)
    assert.equal((await search({ where, limit: 12 })).more, false)
    assert.equal((await search({ where, limit: 11 })).more, true)
    assert.equal((await search({ words: 'hooked' })).more, true)
  })

  it('a package must fit every part of the question', async () => {
    assert.deepEqual(await names({ grep: 'boil', where: 'pkg => pkg.license // x' }), ['kettle'])
    assert.deepEqual(await names({ grep: 'boil', words: 'water' }), ['boiler'])
    assert.deepEqual(await names({ grep: 'boil', words: 'water', where: 'pkg.license' }), [])
  })

  it('a predicate that throws is reported, and fails the search if it always does', async () => {
    const { results, untried } = await search({ where: 'pkg.scripts.postinstall' })
    assert.equal(results.length, hooked.length)
    assert.deepEqual(
      untried.map(({ name }) => name),
      ['boiler', 'kettle'],
    )
    assert.equal((await a.are('search', '--where', 'pkg.scripts.postinstall')).status, 4)
    await assert.rejects(search({ where: 'manifest.name' }), /--where failed.*manifest is not def/)
    await assert.rejects(search({ where: 'pkg.license = "MIT"' }), /--where failed.*TypeError/)
  })

  it('a predicate that spoils its globals harms no later search', async () => {
    await search({ where: 'Array.prototype.map = Map.prototype.get = JSON.parse = null' })
    assert.deepEqual(await names({ where: '[pkg].map(it => it.license)[0]' }), ['kettle'])
    assert.deepEqual(await names({ words: 'kettle' }), ['kettle'])
  })

  it('`--agents` shares out the peers', async () => {
    const itineraries = async (input: object) => {
      const sent: string[][] = []
      await a.client.call(
        'search',
        input,
        news => news.kind === 'sent' && sent.push(news.itinerary),
      )
      return sent
    }
    assert.deepEqual(await itineraries({ words: 'kettle', agents: 5 }), [['a'], ['b']])
    assert.deepEqual(await itineraries({ grep: 'boil' }), [['a'], ['b']])
    assert.deepEqual(await itineraries({ grep: 'boil', agents: 1 }), [['a', 'b']])
  })

  it('shows a conflict, also when only one of the copies fits', async () => {
    await add(a, { name: 'twin' }, { 'index.js': 'castor' })
    await add(b, { name: 'twin' }, { 'index.js': 'pollux' })
    const holders = async (input: object) =>
      (await search(input)).results.map(it => [it.peers, it.conflicts?.[0]?.addedBy].join()).sort()
    assert.deepEqual(await holders({ words: 'twin' }), ['a,b', 'b,a'])
    assert.deepEqual(await holders({ grep: 'castor' }), ['a,b'])
    await b.client.call('remove', { name: 'twin' })
    assert.deepEqual(await holders({ words: 'twin' }), ['a,'])
  })

  it('`--example` shows what to paste, and `--export` and words narrow it', async () => {
    await add(a, { name: 'twice' }, { 'index.js': 'module.exports = n => 2 * n' })
    const source = 'export const square = n => n * n, plusTwo = n => n + 2, four = async () => 4'
    await add(b, { name: 'sums', type: 'module' }, { 'index.js': source })
    const { stdout, stderr } = await a.are('search', '--example', '2 => 4', '--why')
    assert.match(stdout, /import { square } from 'sums'\n +square\(2\)/)
    assert.match(stderr, /\+ twice@1.0.0 at a: import twice from 'twice'; twice\(2\)/)
    assert.match(stderr, /4 functions fit. Add a second --example/)
    assert.match(stderr, /\d+ packages could not be tried:\n.*kettle@1.0.0: .*boil.*\(at a\)/s)

    const exports = async (input: object) => (await search(input)).results.map(it => it.export)
    assert.deepEqual(await exports({ examples: ['2 => 4', '3 => 9'] }), ['square'])
    assert.deepEqual(await exports({ examples: ['2 => 4'], words: 'twice' }), ['default'])
    assert.deepEqual(await exports({ examples: ['2 => 5'], words: 'twice' }), [])
    assert.deepEqual(await exports({ export: 'four', grep: 'async', where: 'pkg.type' }), ['four'])
  })

  it('shows the newest version, also where it is far down the list of its holder', async () => {
    for (const name of ['gem-1', 'gem-2', 'gem-3']) await add(b, { name, keywords: ['amber'] })
    await add(a, { name: 'relic', description: 'Amber', keywords: ['amber'] })
    await add(b, { name: 'relic', version: '2.0.0' }, { 'README.md': 'Once amber.' })
    for (const limit of [1, 100]) {
      const { results } = await search({ words: 'amber', limit })
      assert.deepEqual([results[0]!.name, results[0]!.version], ['relic', '2.0.0'])
    }
  })

  it('leaves out a package whose name is reserved for another peer, and says so', async () => {
    await add(a, { name: 'crown', description: 'Gilded' })
    await add(b, { name: 'crown', version: '99.0.0', description: 'Gilded' })
    await a.client.call('reserve', { name: 'crown' })
    for (const question of [{ words: 'gilded' }, { where: 'pkg.name === "crown"' }]) {
      const { results, withheld } = await search(question)
      assert.deepEqual(
        results.map(({ version, otherVersions }) => [version, otherVersions]),
        [['1.0.0', []]],
      )
      assert.deepEqual(withheld, [{ name: 'crown', version: '99.0.0', addedBy: 'b' }])
    }
  })

  it('the CLAgent adds, replaces and removes for its owner, and for no one else', async () => {
    const first = lab.tarball('first', { name: 'ward' }, { 'index.js': 'first' })
    const second = lab.tarball('second', { name: 'ward' }, { 'index.js': 'second' })
    assert.equal((await a.ask('CLAgent', { add: [first] })).added, 1)
    assert.equal((await a.ask('CLAgent', { add: [second] })).added, 0)
    for (const content of [{ add: [second] }, { replace: [second] }, { remove: 'ward' }])
      await assert.rejects(b.ask('CLAgent@a', content), /refuse.*Only its owner/)
    assert.equal((await a.ask('CLAgent', { replace: [second] })).added, 1)
    assert.deepEqual(await names({ grep: '^second' }), ['ward'])
    await a.ask('CLAgent', { remove: 'ward' })
    await assert.rejects(a.ask('CLAgent', { remove: 'ward' }), /failure.*does not hold ward/)
    await assert.rejects(a.ask('CLAgent', { add: ['first'] }), /absolute path/)
  })

  it('tells which absent peer has a package, from its change notice alone', async () => {
    await add(b, { name: 'lantern', description: 'Gives light' })
    await eventually('the notice', async () => (await a.ask('DLAgent', { holders: 'lantern' }))[0])
    await b.kill()
    await a.misses(b)
    const { results, absent } = await search({ words: 'light' })
    assert.deepEqual([results, absent], [[], [{ name: 'lantern', version: '1.0.0', peer: 'b' }]])
    const audit = await a.are('search', '--where', 'pkg.name === "nowhere"')
    assert.equal(audit.status, 4)
    assert.match(
      audit.stderr,
      /found in what was searched.*incomplete. Not searched in full: b\.\n$/s,
    )
    const hint = /b had 1\.0\.0 when last connected/
    await assert.rejects(a.client.call('info', { name: 'lantern' }), hint)
    for (const path of ['lantern', 'lantern/-/lantern-1.0.0.tgz'])
      assert.match(await (await fetch(`${a.ready.api}/npm/${path}`)).text(), hint)
  })
})
