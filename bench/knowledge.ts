// Loading a million triples, and joins over them through the query agent.
import assert from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { MiB, second } from '../node/limits.ts'
import type { PeerProcess } from '../test/end-to-end/processes.ts'
import type { Bench } from './part.ts'
import { memoryBytesOf } from './process-usage.ts'
import { elapsedMs, repeated, timed } from './timing.ts'

const triples = Number(process.env.TRIPLES ?? 1_000_000)
const people = triples / 5
const prefixes = { '': 'http://example.org/' }

/** Each has an answer for every person. */
const joins = {
  stated: '?a :knows ?b . ?b :name ?name',
  entailed: '?a a :Agent . ?a :relatedTo ?b',
}
/** Both patterns are wide, and they never meet. */
const fruitless = '?a :knows ?b . ?c :name ?b'

const schema = `@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Person rdfs:subClassOf :Agent . :knows rdfs:subPropertyOf :relatedTo ; rdfs:range :Person .`

/** Premises that make the same join need each part of OWL. */
const withOwl = {
  'an inverse': {
    pattern: '?b :knownBy ?a . ?b :name ?name',
    premises: ':knownBy owl:inverseOf :knows',
  },
  'a transitive property': {
    pattern: '?a :knows ?b . ?b :livesIn ?place',
    premises: ':livesIn a owl:TransitiveProperty . :town1 :livesIn :land',
  },
  sameAs: { pattern: joins.stated, premises: ':person1 owl:sameAs :person2' },
}

function inNTriples(person: number): string {
  const iri = (name: string): string => `<http://example.org/${name}>`
  return [
    `<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ${iri('Person')}`,
    `${iri('name')} "Person number ${person}"`,
    `${iri('age')} "${person % 90}"^^<http://www.w3.org/2001/XMLSchema#integer>`,
    `${iri('knows')} ${iri(`person${(person * 7919 + 1) % people}`)}`,
    `${iri('livesIn')} ${iri(`town${person % 1000}`)}`,
  ]
    .map(rest => `${iri(`person${person}`)} ${rest} .\n`)
    .join('')
}

async function firstBundle({ client }: PeerProcess, pattern: string): Promise<void> {
  const { answers } = await client.call('query', { pattern, prefixes })
  assert.ok(answers.length > 0, `The first bundle of ${pattern} is empty`)
}

async function countAnswers(
  { client }: PeerProcess,
  pattern: string,
  premises?: string,
): Promise<number> {
  let bundle = await client.call('query', { pattern, premises, prefixes, bundleSize: 5000 })
  let count = bundle.answers.length
  while (typeof bundle.continuation !== 'string') {
    bundle = await client.call('query', bundle.continuation)
    count += bundle.answers.length
  }
  return count
}

/** The slowest of the `status` calls that are made one after another while the work lasts. */
async function longestStallMs(peer: PeerProcess, work: Promise<unknown>): Promise<number> {
  let isOver = false
  let longestMs = 0
  const over = work.finally(() => {
    isOver = true
  })
  while (!isOver) {
    longestMs = Math.max(longestMs, await elapsedMs(() => peer.client.call('status', {})))
    await Promise.race([over, setTimeout(50)])
  }
  return longestMs
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const [peer] = await lab.network('a')
  const residentMiB = (kind: 'VmRSS' | 'VmHWM'): number => memoryBytesOf(peer, kind) / MiB
  const data = Array.from({ length: people }, (_, person) => inNTriples(person)).join('')
  const files = [lab.file('people.nt', data), lab.file('schema.ttl', schema)]
  report.figure('The peer before the load, resident', 'MiB', [residentMiB('VmRSS')])

  const loading = timed(peer, () => peer.client.call('kb-load', { kb: 'people', files }))
  report.figure('The slowest status during the load', 'ms', [await longestStallMs(peer, loading)])
  const { wallMs, cpuMs } = await loading
  const [base] = await peer.client.call('kb-list', {})
  const what = `${base?.triples} triples, ${Math.round(data.length / MiB)} MiB`
  report.figure(`Loading ${what}`, 's', [wallMs / second])
  report.figure('  its CPU time', 's', [cpuMs / second])
  report.figure('  the peak of the peer, resident', 'MiB', [residentMiB('VmHWM')])
  report.figure('  the base on disk', 'MiB', [(base?.sizeBytes ?? 0) / MiB])

  const afterRestart = await repeated(async () => {
    await peer.kill('SIGTERM')
    await peer.up()
    return elapsedMs(() => firstBundle(peer, joins.stated))
  })
  const coldMs = report.figure('A join, first bundle after a restart', 'ms', afterRestart)
  report.target('First bundle of a join, after a restart', coldMs, 'ms', { atMost: second })
  report.figure('  the peer then, resident', 'MiB', [residentMiB('VmRSS')])

  for (const [kind, pattern] of Object.entries(joins)) {
    const runs = await repeated(() => elapsedMs(() => firstBundle(peer, pattern)))
    const firstMs = report.figure(`A join of ${kind} triples, first bundle`, 'ms', runs)
    report.target(`First bundle of a join of ${kind} triples`, firstMs, 'ms', { atMost: second })
    const all = await timed(peer, async () =>
      assert.equal(await countAnswers(peer, pattern), people),
    )
    report.figure(`  all ${people} answers`, 's', [all.wallMs / second])
    report.figure('  their CPU time', 's', [all.cpuMs / second])
  }
  const noneMs = await elapsedMs(async () => assert.equal(await countAnswers(peer, fruitless), 0))
  report.figure('A wide join with no answers, to its end', 's', [noneMs / second])

  for (const [kind, { pattern, premises }] of Object.entries(withOwl)) {
    const all = await timed(peer, async () =>
      assert.ok((await countAnswers(peer, pattern, premises)) >= people),
    )
    report.figure(`All answers of a join with ${kind}, CPU time`, 's', [all.cpuMs / second])
  }

  let person = people
  for (const kb of ['few', 'people']) {
    const runs = await repeated(() =>
      timed(peer, () => peer.client.call('kb-load', { kb, text: inNTriples(person++) })),
    )
    report.figure(
      `Adding 5 triples to the base "${kb}", CPU time`,
      'ms',
      runs.map(run => run.cpuMs),
    )
  }
  const layered = await timed(peer, () => countAnswers(peer, joins.stated))
  report.figure('  all answers of the first join then, CPU time', 's', [layered.cpuMs / second])
}
