// Mining requests with an input that the search never sees. Tests and benchmarks share this.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { parseExample } from '../../../../agents/apps/packages/formats/example.ts'
import { argumentsOf } from '../../../../agents/formats/literal.ts'
import { stockFolder } from '../../../stock.ts'

export interface MiningCase {
  request: string
  examples: string[]
  /** One more example. */
  unseen: string
}

export function sharedMiningCases(): MiningCase[] {
  const { mine } = JSON.parse(readFileSync(join(stockFolder, 'cases.json'), 'utf8'))
  return mine.map(({ unseen, ...asked }: any) => ({
    ...asked,
    unseen: `${JSON.stringify(unseen.input)} => ${JSON.stringify(unseen.output)}`,
  }))
}

export function commandFor({ request, examples }: MiningCase, out: string): string[] {
  return ['mine', request, ...examples.flatMap(example => ['--example', example]), '--out', out]
}

/** What the written package gives for the example's arguments, in a Node of its own. */
export async function resultInNode(folder: string, example: string): Promise<unknown> {
  const call = `await mined(${argumentsOf(parseExample(example).args)})`
  const source = `import mined from './index.js'\nprocess.stdout.write(JSON.stringify(${call}))`
  const args = ['--input-type=module', '--eval', source]
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder })
  return JSON.parse(stdout)
}
