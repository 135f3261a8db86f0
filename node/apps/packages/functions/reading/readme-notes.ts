// Many packages describe their functions only in the README.
import { functionLimits } from '../limits.ts'
import { type Doc, plainText, summarised } from './doc-comment.ts'

/** A heading, list item or table row that begins with a name in code, bold or brackets. */
const entry =
  /^\s{0,8}(#{1,6}|[*|+-]|)\s{0,4}([*`[]{0,4})(?:new )?(?:[\w$]{0,40}[.#]){0,2}([\w$]{1,60})\s?(\([^()]{0,200}\))?/
const linesPerNote = 8

/** By a function's name. */
export function readmeNotes(readme: string): Map<string, Pick<Doc, 'summary' | 'details'>> {
  const notes = new Map<string, Pick<Doc, 'summary' | 'details'>>()
  const lines = readme.replace(/^\s{0,8}```[\s\S]*?^\s{0,8}```/gm, '').split(/\r?\n/)
  const entries = lines.map(line => {
    const [lead = '', mark = '', quote, name = '', call] = entry.exec(line) ?? []
    const isHeading = mark.startsWith('#')
    return isHeading || (mark && (quote || call)) || (quote && call)
      ? { lead, name, isHeading }
      : undefined
  })
  for (const [at, found] of entries.entries()) {
    if (!found || notes.has(found.name)) continue
    const own = found.isHeading ? [] : [(lines[at] ?? '').slice(found.lead.length)]
    for (
      let next = at + 1;
      next < at + linesPerNote && next < lines.length && !entries[next];
      next++
    )
      own.push(lines[next] ?? '')
    const paragraphs = own
      .join('\n')
      .slice(0, functionLimits.commentChars)
      .replace(/^(?:\]\([^()]{0,200}\))?[\s*`|:–—-]*/, '')
      .split(/\n\s*\n|<br ?\/?>/)
      .map(plainText)
      .filter(text => /^\p{L}.* /u.test(text))
    if (paragraphs.length > 0) notes.set(found.name, summarised(paragraphs))
  }
  return notes
}
