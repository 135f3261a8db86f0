import assert from 'node:assert/strict'
import { connected, eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('a search under strain', function () {
  this.timeout(180_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const traps = Array.from({ length: 6 }, (_, at) => `trap-${at}`)
  const search = (input: object, onProgress?) => a.client.call('search', input, onProgress)
  const names = async (input: object) => (await search(input)).results.map(({ name }) => name)
  const add = (peer: PeerProcess, name: string, files = {}) =>
    peer.client.call('add', { paths: [lab.tarball(`${peer.name}/${name}`, { name }, files)] })

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    for (const name of traps) await add(b, name, { 'index.js': `// ${'a'.repeat(60)}!` })
    await add(b, 'plain', { 'index.js': '// aaa' })
  })

  for (const [part, question] of [
    ['pattern', { grep: '(a+)+$' }],
    ['predicate', { where: '(() => { while (pkg.name !== "plain"); return true })()' }],
  ] as const) {
    it(`gives up an endless ${part}, and the peer answers other searches meanwhile`, async () => {
      const begun = Promise.withResolvers<void>()
      const stuck = search(question, news => news.kind === 'working' && begun.resolve())
      await begun.promise
      assert.deepEqual(await names({ words: 'plain' }), ['plain'])
      const { results, missed, untried, timedOut } = await stuck
      assert.deepEqual([results.map(({ name }) => name), timedOut], [['plain'], false])
      assert.deepEqual(
        untried.map(({ name }) => name),
        traps.slice(0, 3),
      )
      assert.match(missed[0]!.reason, new RegExp(`The ${part} .* was given up`))
    })
  }

  it('`--grep` counts every line of a package with thousands of files', async () => {
    const text = `${'//\n'.repeat(1000)}tally()`
    const files = Array.from({ length: 2000 }, (_, at) => [`${at + 1000}.js`, text])
    await add(a, 'heap', Object.fromEntries(files))
    const { results, untried } = await search({ grep: '^tally', words: 'heap' })
    assert.deepEqual([results[0]!.lineCount, untried], [2000, []])
    assert.deepEqual(results[0]!.lines![9], { file: '1009.js', line: 1001, text: 'tally()' })
    await a.client.call('remove', { name: 'heap' })
  })

  it('calls its agents off when the searcher leaves', async () => {
    const where = '(() => { for (const end = Date.now() + 900; Date.now() < end; ); })()'
    const command = a.spawn(['search', '--where', where])
    const isAtB = async () => (await b.residents()).some(agent => agent.startsWith('CRAgent'))
    await eventually('the CRAgent to arrive', isAtB)
    command.kill('SIGINT')
    await eventually('the CRAgent to end', async () => !(await isAtB()))
    const { data, conversations } = await a.client.call('inspect', { agent: 'DLAgent' })
    assert.deepEqual([data, conversations], [{ underWay: {} }, []])
  })

  it('finds a package that was added a moment ago, and learns who holds it', async () => {
    assert.deepEqual(await a.ask('DLAgent', { holders: 'unheard' }), [])
    await add(b, 'unheard')
    assert.deepEqual(await names({ where: 'pkg.name === "unheard"' }), ['unheard'])
    assert.deepEqual(await a.ask('DLAgent', { holders: 'unheard' }), [
      { peer: 'b', version: '1.0.0', reachable: true },
    ])
  })

  it('catches up, with no search, on the changes that it missed while it was off', async () => {
    await a.kill()
    await b.misses(a)
    await add(b, 'meanwhile')
    await b.client.call('remove', { name: 'plain' })
    await a.up()
    await connected([a, b])
    const holders = async (name: string) => (await a.ask('DLAgent', { holders: name })).length
    await eventually(
      'the summary',
      async () => (await holders('meanwhile')) === 1 && (await holders('plain')) === 0,
    )
  })

  it('keeps the hits that a peer had given before it was killed', async () => {
    const where = '(() => { for (const end = Date.now() + 900; Date.now() < end; ); return 1 })()'
    const { results, visited, missed } = await search(
      { where },
      news => news.kind === 'found' && b.signal('SIGKILL'),
    )
    assert.equal(results[0]!.name, 'meanwhile')
    assert.deepEqual([visited, missed], [['a'], [{ peer: 'b', reason: 'b is not connected.' }]])
  })
})
