import assert from 'node:assert/strict'
import { OpenQueries } from '../../../../node/apps/knowledge/answering/open-queries.ts'
import { QueryThread } from '../../../../node/apps/knowledge/answering/query-thread.ts'
import { knowledgeLimits } from '../../../../node/apps/knowledge/limits.ts'
import { allAnswers, ann, baseOf, lines } from './scene.ts'

describe('DQL queries', () => {
  const family = baseOf(
    ':ann :father :dan ; :mail "a$b" . :bob :father [ :age 60 ] . :cy :father :dan .',
    'family',
  )
  const ask = async (query, bases = [family]) => lines(await allAnswers(bases, query))
  const pattern = '?child :father ?father'

  it('bind must-bind variables to names only, and leave may-bind ones out', async () => {
    assert.match((await ask({ pattern }))[1]!, /^bob _:\S+$/)
    assert.deepEqual(await ask({ pattern, mustBind: ['child', '?father'] }), ['ann dan', 'cy dan'])
    assert.deepEqual(await ask({ pattern, mayBind: ['father'] }), ['ann dan', 'bob', 'cy dan'])
    assert.deepEqual(await ask({ pattern, mustBind: ['father'] }), ['dan'])
    assert.deepEqual(await ask({ pattern: '?child :father [ :age 60 ]' }), ['bob'])
  })

  it('add optional patterns where they hold', async () => {
    const query = { pattern: '$child :father :dan', optional: ['?child :mail ?mail'] }
    assert.deepEqual(await ask(query), ['ann "a$b"', 'cy'])
    assert.deepEqual(await ask({ pattern: '$who :mail "a$b" # is $who?' }), ['ann'])
  })

  it('answer a pattern without variables once, or not at all', async () => {
    assert.deepEqual(await allAnswers([family], { pattern: '[] :father :dan' }), [{}])
    assert.deepEqual(await allAnswers([family], { pattern: ':dan :father []' }), [])
  })

  it('ask each base on its own for a variable, and name it', async () => {
    const bases = [family, baseOf(':dan :age 50 . :eve :father :fred . :fred :age 40 .', 'ages')]
    const query = { pattern: '?child :father [ :age [] ]' }
    assert.deepEqual(await ask(query, bases), ['ann', 'bob', 'cy', 'eve'])
    assert.deepEqual(await ask({ ...query, kb: '?kb' }, bases), ['bob "family"', 'eve "ages"'])
  })

  it('say what is wrong with their text', async () => {
    const refused = (query, message, bases?) => assert.rejects(ask(query, bases), message)
    await refused({ pattern: '?a :b ?c .\n?a foaf:name ?n' }, /pattern:2: Undefined prefix "foaf:"/)
    await refused({ pattern: '?a :b' }, /pattern: It ends in the middle of a triple/)
    await refused({ pattern: '?a <b> ?c' }, /<b> is relative/)
    await refused({ pattern: '?a :b "c' }, /pattern:1: Unexpected ""c"/)
    await refused({ pattern: '?a is :father of ?b' }, /Unexpected "is"/)
    await refused({ pattern: 'SELECT * { ?a ?b ?c }' }, /Of a SPARQL query, give only/)
    await refused({ pattern: ' # nothing' }, /The pattern is empty/)
    await refused({ pattern: '?a ?b ?c . '.repeat(101) }, /at most 100 triple patterns/)
    await refused({ pattern, premises: '?a :b :c' }, /premises:1: .* without variables/)
    const premises = `PREFIX x: <e:${'x'.repeat(1000)}> x:a x:b ${'1, '.repeat(3000)} 2`
    await refused({ pattern, premises }, /premises: Written out, it is over/)
    await refused({ pattern, mustBind: ['kid'] }, /no \?kid. It has: \?child, \?father/)
    await refused({ pattern, mustBind: ['child'], mayBind: ['child'] }, /both must-bind and/)
    const other = { ...family, prefixes: [{ prefix: '', iri: 'f:' }] }
    await refused({ pattern }, /have it as <e:> and <f:>/, [family, other])
    assert.equal((await ask({ pattern, prefixes: { '': 'e:' } }, [family, other])).length, 3)
  })
})

describe('continuation handles', () => {
  const usual = { ...knowledgeLimits }
  beforeEach(() => Object.assign(knowledgeLimits, { bundleMs: 60_000 }))
  afterEach(() => Object.assign(knowledgeLimits, usual))
  const numbers = baseOf(`:n :has ${Array.from({ length: 6 }, (_, at) => `:n${at}`)} .`)
  const begin = (queries, more = {}, asker = ann) =>
    queries.begin(asker, { pattern: ':n :has ?n', bundleSize: 2, ...more }, [numbers])

  it('lead through all the answers, with sizes that may change, to `none`', async () => {
    const queries = new OpenQueries()
    const first = await begin(queries)
    const second = await queries.resume(ann, { ...first.continuation, bundleSize: 3 })
    const third = await queries.resume(ann, second.continuation as any)
    assert.deepEqual(
      [first, second, third].map(bundle => lines(bundle.answers).join()),
      ['n0,n1', 'n2,n3,n4', 'n5'],
    )
    assert.equal(third.continuation, 'none')
    assert.deepEqual(await queries.resume(ann, second.continuation as any), third)
    await assert.rejects(queries.resume(ann, first.continuation), /has been used/)
  })

  it('serve only their asker, and stay open for it after a wrong one', async () => {
    const queries = new OpenQueries()
    const { continuation } = await begin(queries)
    for (const other of [{ agent: 'B2@a' }, { owner: 'bob' }])
      await assert.rejects(queries.resume({ ...ann, ...other }, continuation), /another asker/)
    await assert.rejects(queries.resume(ann, { handle: `${continuation.handle}7` }), /been used/)
    assert.deepEqual(lines((await queries.resume(ann, continuation)).answers), ['n2', 'n3'])
  })

  it('give `end` once they are handed back or have gone unused', async () => {
    const queries = new OpenQueries()
    const [returned, unused] = [await begin(queries), await begin(queries)]
    await queries.resume(ann, { ...returned.continuation, bundleSize: 0 })
    assert.equal((await queries.resume(ann, returned.continuation)).continuation, 'end')
    knowledgeLimits.handleIdleMs = -1
    assert.equal((await queries.resume(ann, unused.continuation)).continuation, 'end')
  })

  it('are taken from the owner who holds the most', async () => {
    knowledgeLimits.handles = 3
    const queries = new OpenQueries()
    const bob = { agent: 'B1@b', owner: 'bob' }
    const bobs = await begin(queries, {}, bob)
    const oldest = await begin(queries)
    for (let more = 0; more < 5; more++) await begin(queries)
    assert.equal((await queries.resume(ann, oldest.continuation)).continuation, 'end')
    assert.equal((await queries.resume(bob, bobs.continuation)).answers.length, 2)
  })

  it('come with an empty bundle while a long search finds nothing', async () => {
    Object.assign(knowledgeLimits, { bundleMs: 0, sliceMs: 0 })
    const query = { pattern: ':n :has ?a, ?b . ?a ?b ?c' }
    const { answers, continuation } = await begin(new OpenQueries(), query)
    assert.deepEqual([answers, typeof continuation], [[], 'object'])
  })

  it('outlast another query that cannot pause in time', async () => {
    const queries = new OpenQueries()
    const open = await begin(queries)
    const { longestSliceMs } = knowledgeLimits
    knowledgeLimits.longestSliceMs = -1
    await assert.rejects(begin(queries), /at once on the hierarchies/)
    knowledgeLimits.longestSliceMs = longestSliceMs
    assert.equal((await queries.resume(ann, open.continuation)).answers.length, 2)
  })

  it('get `end` once a stuck thread has been stopped, and the next query a new thread', async () => {
    const thread = new QueryThread()
    const query = { pattern: '<e:a> <e:b> ?c', premises: '<e:a> <e:b> 1, 2', bundleSize: 1 }
    const ask = () => thread.ask({ asker: ann, query, bases: [] })
    const { stuckMs } = knowledgeLimits
    const continuation: any = (await ask()).continuation
    thread.close('Only a thread that must start first is surely too slow')
    knowledgeLimits.stuckMs = 0
    await assert.rejects(ask(), /was stopped. A query took over 0 s/)
    knowledgeLimits.stuckMs = stuckMs

    assert.equal((await thread.ask({ asker: ann, continuation })).continuation, 'end')
    assert.equal((await ask()).answers.length, 1)
    thread.close('The test is over')
  })

  it('end a query that has to remember too much', async () => {
    Object.assign(knowledgeLimits, { workingBytes: 20_000, sliceMs: 0 })
    const query = { pattern: '[] :has ?a, ?b', bundleSize: 1000 }
    const base = baseOf(`:n :has ${Array.from({ length: 30 }, (_, at) => at)} .`)
    const { answers, continuation, reason } = await new OpenQueries().begin(ann, query, [base])
    assert.ok(answers.length > 0 && answers.length < 900)
    assert.equal(continuation, 'end')
    assert.match(reason, /too much memory/)
  })
})
