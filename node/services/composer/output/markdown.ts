// Other people's text in Markdown, such that it stays text.
import { oneLine } from '../../warehouse/manifest.ts'

export function fenced(text: string, language = 'text'): string {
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
