// The 180 real packages that the warehouse is measured with, and the questions about them.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { installedStock, stockFolder } from '../test/stock.ts'

export interface ExampleCase {
  examples: string[]
  known: { package: string; export: string }
}

export interface Stock {
  /** Its `node_modules`. */
  folder: string
  queries: string[]
  exampleCases: ExampleCase[]
}

export async function openStock(): Promise<Stock> {
  const { text, example } = JSON.parse(readFileSync(join(stockFolder, 'cases.json'), 'utf8'))
  return {
    folder: await installedStock(),
    queries: text.map(({ query }: { query: string }) => query),
    exampleCases: example,
  }
}
