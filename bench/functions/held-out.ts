// The share of the held-out cases that a search finds, over the stock and two source trees.
import { readFileSync } from 'node:fs'
import type { SearchResult } from '../../agents/apps/packages/formats/search.ts'
import type { Bench } from '../part.ts'
import { openStock } from '../stock.ts'
import { indexed } from './many-packages.ts'

interface Cases {
  words: { query: string; relevant: string[] }[]
  trees: Record<string, Record<string, string>>
  source: { question: object; file: string }[]
}

const shownResults = 3

function filesIn({ file, exports = [], lines = [] }: SearchResult): (string | undefined)[] {
  return [file, ...[...exports, ...lines].map(it => it.file)]
}

export async function measure({ lab, report }: Bench): Promise<void> {
  const stock = await openStock()
  const cases: Cases = JSON.parse(
    readFileSync(new URL('held-out-cases.json', import.meta.url), 'utf8'),
  )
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
}
