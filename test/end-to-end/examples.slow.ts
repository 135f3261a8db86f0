import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { discover } from '../../node/apps/packages/warehouse/discover.ts'
import { assertHoldsInNode } from '../node/apps/packages/trial/scene.ts'
import { installedStock, stockFolder } from '../stock.ts'
import type { PeerProcess } from './processes.ts'
import { useLab } from './scene.ts'

/** Model-labelled, for kinds of package that the shared cases leave out. */
const furtherCases = [
  ['color-convert', 'rgb.hex', '[255, 0, 128] => "FF0080"'],
  ['csv-parse', 'sync/parse', '"a,b\\n1,2" => [["a", "b"], ["1", "2"]]'],
  ['date-fns', 'format', '"2024-03-10T12:00:00", "EEEE do MMMM" => "Sunday 10th March"'],
  ['etag', 'default', `'hello' => '"5-qvTGHdzF6KLavt4PO0gs2a6pQ00"'`],
  ['@sindresorhus/slugify', 'default', '"Crème & Brûlée!" => "creme-and-brulee"'],
] as const

/** Each is checked in a Node of its own. */
const checkedHits = 12

describe('search by example over the stock, split over two peers', function () {
  this.timeout(900_000)
  const lab = useLab()
  let asker: PeerProcess
  let cases: { examples: string[]; known: { package: string; export: string } }[]
  /** Where `npm install` has put each version. */
  const projects = new Map<string, string>()

  before(async () => {
    cases = JSON.parse(readFileSync(join(stockFolder, 'cases.json'), 'utf8')).example
    const { sources } = await discover([await installedStock()])
    for (const { path } of sources) {
      const { name, version } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'))
      projects.set(`${name}@${version}`, dirname(path.slice(0, -name.length)))
    }
    const peers = await lab.network('a', 'b')
    for (const [half, peer] of peers.entries()) {
      const paths = sources.filter((_, at) => at % 2 === half).map(({ path }) => path)
      await peer.client.call('add', { paths, asIs: true })
    }
    asker = peers[0]
  })

  /**
   * Each package is tried by itself, so the others do not decide whether a case is found. Most
   * searches leave them out, since the whole stock takes seconds. `npm run bench -- found` does not.
   */
  async function assertFinds(name: string, exported: string, examples: string[], isWhole = false) {
    const where = `pkg.name === ${JSON.stringify(name)}`
    const answer = await asker.client.call('search', {
      examples,
      timeoutMs: 600_000,
      ...(!isWhole && { where }),
    })
    assert.deepEqual(answer.missed, [])
    const found = answer.results.map((hit: any) => `${hit.name} ${hit.export}`)
    assert.ok(found.includes(`${name} ${exported}`), `${examples[0]} found only: ${found}`)
    for (const hit of answer.results.slice(0, checkedHits)) {
      await assertHoldsInNode(hit, examples[0]!, projects.get(`${hit.name}@${hit.version}`)!)
    }
    return answer
  }

  it('finds all the shared cases, and the best hits give the same value in Node', async () => {
    assert.equal(cases.length, 15)
    for (const [at, { known, examples }] of cases.entries())
      await assertFinds(known.package, known.export, examples, at === 0)
  })

  it('finds the shared cases with dates, callbacks, `new`, options and another order', async () => {
    const { examples } = JSON.parse(readFileSync(join(stockFolder, 'functions.json'), 'utf8'))
    assert.equal(examples.length, 7)
    for (const { example, known } of examples) {
      const [name = '', ...subpath] = known.module.split('/')
      const [member] = /(?<=m\.(default\.)?)\w+(?=\()/.exec(known.call)!
      await assertFinds(name, [...subpath, member].join('/'), [example])
    }
  })

  it('finds nested exports, side modules and users of built-ins and of other packages', async () => {
    for (const [name, exported, example] of furtherCases)
      await assertFinds(name, exported, [example])
  })

  it('answers alike whatever was asked before', async () => {
    const plural = () => assertFinds('pluralize', 'default', ['"person" => "people"'])
    const namesIn = ({ results }: any) => results.map((hit: any) => `${hit.name} ${hit.export}`)
    const before = namesIn(await plural())
    // Among others, this calls the functions that add a rule to `pluralize`.
    await asker.json('search', 'pluralize', '--example', '"person", "persons" => 0')
    assert.deepEqual(namesIn(await plural()), before)
  })
})
