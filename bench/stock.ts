// The 180 real packages that the warehouse is measured with, and the questions about them.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { installedStock, sharedFolder } from '../test/shared-folder.ts'
import type { Report } from './report.ts'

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

export async function openStock(report: Report): Promise<Stock | undefined> {
  if (!existsSync(sharedFolder)) {
    report.skip('this part', `its packages are in ${sharedFolder}, which is absent.`)
    return undefined
  }
  const { text, example } = JSON.parse(readFileSync(join(sharedFolder, 'stock/cases.json'), 'utf8'))
  return {
    folder: await installedStock(),
    queries: text.map(({ query }: { query: string }) => query),
    exampleCases: example,
  }
}
