// The share of the held-out cases that a search finds, over the stock and two source trees.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SearchResult } from '../../agents/apps/packages/formats/search.ts'
import { minute } from '../../node/limits.ts'
import type { PeerProcess } from '../../test/end-to-end/processes.ts'
import { stockFolder } from '../../test/stock.ts'
import type { Bench } from '../part.ts'
import type { Report } from '../report.ts'
import { type ExampleCase, openStock } from '../stock.ts'
import { indexed } from './many-packages.ts'

interface Cases {
  words: { query: string; relevant: string[] }[]
  trees: Record<string, Record<string, string>>
  source: { question: object; file: string }[]
}

const shownResults = 3

function jsonIn(file: string | URL): ReturnType<typeof JSON.parse> {
  return JSON.parse(readFileSync(file, 'utf8'))
}

function filesIn({ file, exports = [], lines = [] }: SearchResult): (string | undefined)[] {
  return [file, ...[...exports, ...lines].map(it => it.file)]
}

/** Each is searched for over the whole stock, and is found if its package has a hit. */
async function measureExamples(report: Report, peer: PeerProcess): Promise<void> {
  async function shareFound(cases: { examples: string[]; name: string }[]): Promise<number> {
    let found = 0
    for (const { examples, name } of cases) {
      const { results } = await peer.client.call('search', { examples, timeoutMs: 10 * minute })
      if (results.some(hit => hit.name === name)) found++
      else console.log(`  Not found: ${examples}`)
    }
    report.figure(`Found by example, of ${cases.length}`, 'cases', [found])
    return (100 * found) / cases.length
  }

  const heldOut: { example: string; package: string }[] = jsonIn(
    new URL('held-out-examples.json', import.meta.url),
  ).examples
  const share = await shareFound(heldOut.map(it => ({ examples: [it.example], name: it.package })))
  report.target('Held-out examples found', share, '%', { atLeast: 85 })

  const plain: ExampleCase[] = jsonIn(join(stockFolder, 'cases.json')).example
  const forms: { example: string; known: { module: string } }[] = jsonIn(
    join(stockFolder, 'functions.json'),
  ).examples
  const shared = await shareFound([
    ...plain.map(({ examples, known }) => ({ examples, name: known.package })),
    ...forms.map(it => ({ examples: [it.example], name: it.known.module.replace(/\/.*/, '') })),
  ])
  report.target("The stock's own examples found", shared, '%', { atLeast: 100 })
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock()
  const cases: Cases = jsonIn(new URL('held-out-cases.json', import.meta.url))
  const [peer] = await lab.network('a')
  await peer.client.call('add', { paths: [stock.folder] })
  for (const [name, files] of Object.entries(cases.trees)) {
    for (const [path, text] of Object.entries(files)) lab.file(`${name}/${path}`, text)
    await peer.client.call('add-source', { path: lab.path(name) })
  }
  await indexed(peer)

  async function isFound(
    question: object,
    fits: (result: SearchResult) => boolean,
  ): Promise<boolean> {
    const { results } = await peer.client.call('search', question)
    const found = results.slice(0, 'words' in question ? shownResults : undefined).some(fits)
    if (!found) console.log(`  Not found: ${JSON.stringify(question)}`)
    return found
  }

  let byWords = 0
  for (const { query, relevant } of cases.words) {
    const fits = ({ name, exports = [] }: SearchResult): boolean =>
      exports.some(it => relevant.includes(`${name} ${it.export}`))
    byWords += Number(await isFound({ words: query }, fits))
  }
  let inSource = 0
  for (const { question, file } of cases.source)
    inSource += Number(
      await isFound(question, it => it.tree !== undefined && filesIn(it).includes(file)),
    )
  report.figure(`Found by words in packages, of ${cases.words.length}`, 'cases', [byWords])
  report.figure(`Found in source trees, of ${cases.source.length}`, 'cases', [inSource])
  const share = (byWords + inSource) / (cases.words.length + cases.source.length)
  report.target('Held-out searches found', share * 100, '%', { atLeast: 85 })
  await measureExamples(report, peer)
}
