import assert from 'node:assert/strict'
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  connected,
  eventually,
  onLoopback,
  type PeerProcess,
} from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

const example = (name: string) =>
  fileURLToPath(new URL(`../../../../examples/${name}`, import.meta.url))

describe('knowledge on a network', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const pets = { pattern: '?pet a :Animal', kb: 'pets' }
  const filesAt = ({ home }: PeerProcess) => readdirSync(join(home, 'knowledge'))
  const triplesAt = async ({ client }: PeerProcess) =>
    (await client.call('kb-list', {})).map(({ name, triples }) => `${name} ${triples}`)
  const replyTo = (from: PeerProcess, content: unknown, performative = 'query-ref'): Promise<any> =>
    from.client.call('send', { agent: 'QueryAgent@a', performative, content, wait: true })
  let agents = 0
  const outcomeOf = async (peer: PeerProcess, members: string, imports?: string) =>
    peer.result(await peer.launch(lab.file(`agent-${++agents}.ts`, agentSource(members, imports))))

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    assert.equal(existsSync(join(a.home, 'knowledge')), false)
    const file = lab.file(
      'pets.ttl',
      `@prefix : <e:> . :rex a :Dog . :tom a :Cat ; :age 3 . :zed a :Dog .
      :Dog <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Animal .`,
    )
    assert.equal((await a.json('kb', 'load', 'pets', file)).triples, 5)
  })

  it('answers `are query` from another peer, with premises that do not last', async () => {
    const ask = (...more: string[]) => b.are('query', '?pet a :Animal', '--at', 'a', ...more)
    const premise = ['--premise', ':Cat rdfs:subClassOf :Animal', '--optional', '?pet :age ?age']
    const { stdout } = await ask(...premise, '--kb', 'pets')
    assert.match(stdout, /^<e:tom>\t"3"\^\^<http:\/\/www.w3.org\/2001\/XMLSchema#integer>$/m)
    assert.deepEqual(JSON.parse((await ask('--json')).stdout), {
      answers: [{ pet: '<e:rex>' }, { pet: '<e:zed>' }],
    })
    assert.equal((await ask('--limit', '1', '--kb', '?kb')).stdout, '<e:rex>\t"pets"\n')
    await a.refuses(
      1,
      /no knowledge base "pest". It has: pets/,
      'query',
      '?a ?b ?c',
      '--kb',
      'pest',
    )
  })

  it('loads all or nothing', async () => {
    const files = [lab.file('good.nt', '<e:a> <e:b> <e:c> .'), lab.file('bad.ttl', '\n<e:a> oops')]
    await a.refuses(
      1,
      /bad.ttl:2: .*Nothing was loaded/,
      'kb',
      'load',
      'pets',
      '--replace',
      ...files,
    )
    await assert.rejects(a.client.call('kb-load', { kb: 'other', files }))
    const emptying = { kb: 'pets', files: [lab.file('empty.ttl', '')], replace: true }
    await assert.rejects(a.client.call('kb-load', emptying), /hold no triples/)
    assert.deepEqual(await triplesAt(a), ['pets 5'])
  })

  it('says `not-understood`, `refuse`, `failure` and `sorry` where each is due', async () => {
    const earlier = filesAt(a)
    await a.client.call('kb-load', { kb: 'lost', text: '<e:a> <e:b> 1 .' })
    rmSync(join(a.home, 'knowledge', filesAt(a).find(file => !earlier.includes(file))!))
    const says = async (content, performative?) =>
      (await replyTo(b, content, performative)).performative
    assert.equal(await says({ ...pets, bundle: 1 }), 'not-understood')
    assert.equal(await says({ ...pets, pattern: '?pet a' }), 'refuse')
    assert.equal(await says('?s ?p ?o'), 'failure')
    assert.equal(await says(pets, 'request'), 'sorry')
    await a.client.call('kb-remove', { kb: 'lost' })
    assert.equal(await says('?s ?p ?o'), 'inform')
  })

  it('streams bundles to an agent, which may cancel', async () => {
    const args = { ...pets, pattern: '?s ?p ?o', bundleSize: 2 }
    const agent = await b.launch(example('ask-around.ts'), { args })
    const outcomes = await b.result(agent)
    assert.equal(outcomes.a, 7)
    assert.match(outcomes.b, /b has no knowledge base "pets"/)
    assert.equal((await b.emitted(agent)).flat().length, 7)
    const cancelling = `static conversations = { querying }
      start() { converse(this, querying, { to: 'QueryAgent@a', input: ${JSON.stringify(args)}, onEnd: 'over' }) }
      over({ error }) { this.finish([error, this.state.bundles]) }`
    const machine = `import { converse, dqlQuery, signal } from 'are-agents/agent'
      const querying = dqlQuery({ received({ agent, id }) {
        agent.state.bundles = (agent.state.bundles ?? 0) + 1
        signal(agent, id, 'cancel')
      } })`
    assert.deepEqual(await outcomeOf(b, cancelling, machine), ['It was cancelled.', 1])
  })

  it("holds the asker to its own level and credits, not the query agent's", async () => {
    const refusal = async (message: RegExp) => {
      const { performative, content } = await replyTo(b, pets)
      assert.equal(performative, 'refuse')
      assert.match(content.reason, message)
    }
    await a.client.call('access', { peer: 'b', level: 'guest' })
    await refusal(/no knowledge base "pets" for a guest. It has: none/)
    await a.json('kb', 'level', 'pets', 'guest')
    assert.equal((await replyTo(b, pets)).performative, 'inform')
    await a.client.call('config', { key: 'access.services', value: { knowledge: 'member' } })
    await refusal(/knowledge.query needs the level member/)
    await a.client.call('config', { key: 'access', unset: true })

    // Both queries arrive together, and the first uses up all the credit.
    await a.client.call('config', { key: 'credits.prices.cpuMs', value: 1e6 })
    const twice = `start() {
        for (const _ of [1, 2]) this.send('QueryAgent@a', { performative: 'query-ref', content: '?s ?p ?o' })
      }
      onMessage({ performative, content }) {
        if (performative === 'refuse') this.finish(content.reason)
      }`
    assert.match(await outcomeOf(b, twice), /out of credits at a/)
    await a.client.call('config', { key: 'credits', value: { enabled: false } })
  })

  it('lets a visitor query on the spot, and only the owner change anything', async () => {
    const members = `start() { this.go('a', 'look') }
      async look() {
        const knowledge = this.use('knowledge')
        this.state.seen = (await knowledge.query(${JSON.stringify(pets)})).answers.length
        await knowledge.load('loaded', 'notes', { text: '<e:a> <e:b> [] .' }).catch(({ message }) => this.finish([this.state.seen, message]))
      }
      async loaded({ result }) {
        await this.use('knowledge').remove('notes')
        this.finish(result)
      }`
    const [seen, refusal] = await outcomeOf(b, members)
    assert.equal(seen, 2)
    assert.match(refusal, /knowledge.load needs the level owner/)
    assert.deepEqual(await outcomeOf(a, members), { kb: 'notes', triples: 1, added: 1 })
    assert.deepEqual(await triplesAt(a), ['pets 5'])
  })

  it('keeps an open query on its version of a base, for its asker alone', async () => {
    await a.client.call('kb-load', { kb: 'turning', text: '<e:a> <e:b> 1, 2, 3 .' })
    const query = { at: 'a', kb: 'turning', pattern: '?s ?p ?o', bundleSize: 1 }
    const { continuation }: any = await b.client.call('query', query)
    await a.client.call('kb-load', { kb: 'turning', text: '<e:a> <e:b> 4 .', replace: true })
    assert.match((await replyTo(a, continuation)).content.reason, /belongs to another asker/)
    const rest = await b.client.call('query', { at: 'a', ...continuation, bundleSize: 9 })
    assert.deepEqual([rest.answers.length, rest.continuation], [2, 'none'])
    assert.equal((await b.client.call('query', query)).continuation, 'none')
    await a.json('kb', 'remove', 'turning')
    await eventually('the old files to go', () => filesAt(a).length === 1)
  })

  it('survives a kill during a load with the base as it was, and ends its handles', async () => {
    const { continuation }: any = await a.client.call('query', { ...pets, bundleSize: 1 })
    const many = Array.from({ length: 400_000 }, (_, at) => `<e:${at}> <e:b> ${at} .\n`).join('')
    const input = { kb: 'pets', files: [lab.file('many.ttl', many)] }
    await assert.rejects(a.client.call('kb-load', input, () => a.signal('SIGKILL')))
    await a.exited()
    await a.up()
    assert.deepEqual(await triplesAt(a), ['pets 5'])
    const after = await a.client.call('query', continuation)
    assert.deepEqual([after.continuation, /restarted/.test(after.reason!)], ['end', true])
    assert.equal((await a.client.call('query', pets)).answers.length, 2)
  })

  it('runs the vehicle rules on another peer than their home', async () => {
    await connected([a, b])
    const reason = '(vehicleType automobile) by rule 3, because (num_wheels 4) and (motor yes)'
    assert.deepEqual(await a.result(await a.launch(example('vehicle-rules.ts'))), {
      at: 'b',
      forward: [reason],
      backward: [reason],
      types: ['automobile'],
    })
  })

  it("leaves their names to an operator's services, and still answers queries", async () => {
    const names = ['knowledge', 'middleAgents', 'composer', 'mining-tasks']
    const flags = names.flatMap(name => [
      '--service',
      lab.file(`${name}.ts`, `export default { name: '${name}', methods: { who: () => 'own' } }`),
    ])
    const own = await lab.peer('own').up('--name', 'own', ...flags, ...onLoopback)
    await own.client.call('kb-load', { kb: 'one', text: '<e:a> <e:b> <e:c> .' })

    const asking = `this.finish(await Promise.all(${JSON.stringify(names)}.map(name => this.use(name).who())))`
    assert.deepEqual(await outcomeOf(own, `async start() { ${asking} }`), Array(4).fill('own'))
    assert.deepEqual(await own.json('query', '?s ?p <e:c>'), {
      answers: [{ s: '<e:a>', p: '<e:b>' }],
    })
  })

  it('comes back from a backup', async () => {
    await a.client.call('backup', { file: lab.path('a.are') })
    await a.kill()
    const restored = lab.peer('a')
    await restored.json('restore', lab.path('a.are'))
    await restored.up(...onLoopback)
    assert.equal((await restored.client.call('query', pets)).answers.length, 2)
  })
})
