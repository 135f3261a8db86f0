// Other people's text in Markdown, such that it stays text.
import { stripVTControlCharacters } from 'node:util'
import { oneLine } from '../../../packages/warehouse/manifest.ts'

/** Without control characters, which would act on the terminal of whoever prints the file. */
export function fenced(given: string, language = 'text'): string {
  const text = stripVTControlCharacters(given).replace(/(?![\n\t])\p{Cc}/gu, '')
  const fence = '`'.repeat(Math.max(3, longestRunIn(text) + 1))
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

export function codeSpan(text: string): string {
  const line = oneLine(text, 500)
  const ticks = '`'.repeat(longestRunIn(line) + 1)
  return line.includes('`') ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`
}

function longestRunIn(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)
}
