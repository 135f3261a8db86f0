// What a package's comments, types and README say of its functions and their options.
// Every pattern here has bounded repeats, or runs on a bounded piece of text.
import { list } from 'tar'
import { trialLimits } from '../limits.ts'
import type { Linked, OptionNote } from '../messages.ts'

export interface Documentation {
  /** By a function's name. */
  summaries: Map<string, string>
  options: OptionNote[]
}

const documentPath = /^[^/]+\/readme[^/]*$|\.d\.[cm]?ts$|\.[cm]?js$/i
const repetition = /[./-](?:min|umd|cdn)\.|\/(?:tests?|examples?|locales?|fp|node_modules)\//
const declaration =
  /^\s{0,40}(?:(?:export|default|declare|async|function|const|var|let|class|static|readonly) ){0,5}(?:[\w$]{1,40}\.){0,2}([\w$]{1,60})/
const optionalField = /^[ \t]{0,16}(?:readonly )?([a-z]\w{1,40})\?: ?([^\n;]{1,120})/gm
const optionInUse = /\b(?:options?|opts?|config|settings)\??\.([a-z]\w{1,40})\b(?!\()/g
const optionShown = /[{,]\s{0,20}([a-z]\w{1,40}): (true|false|\d|['"])/g
const readmeEntry = /^\s{0,8}(?:[#*|`-]{1,6}\s{0,4}){1,3}(?:[\w$]{0,40}\.){0,2}([\w$]{1,60})/
const commentChars = 2000

export function readDocumentation({ source }: Linked): Documentation {
  const summaries = new Map<string, string>()
  const declared = new Map<string, string>()
  const mentioned = new Map<string, string>()
  for (const [path, text] of typeof source === 'string' ? documentsIn(source) : []) {
    if (/\/readme[^/]*$/i.test(path)) {
      noteReadme(text, summaries)
      for (const [, name = '', start = ''] of text.matchAll(optionShown)) {
        mentioned.set(name, typeOfLiteral(start))
      }
      continue
    }
    noteComments(text, summaries)
    const isTypes = path.endsWith('ts')
    for (const [, name = '', type = ''] of text.matchAll(isTypes ? optionalField : optionInUse)) {
      keepFirst(isTypes ? declared : mentioned, name, type)
    }
  }
  for (const [name, type] of mentioned) keepFirst(declared, name, type)
  const options = [...declared]
    .filter(([, type]) => !type.includes('=>'))
    .slice(0, trialLimits.optionsPerPackage)
    .map(([name, type]) => ({ name, type, summary: summaries.get(name) ?? '' }))
  return { summaries, options }
}

function documentsIn(tarball: string): [path: string, text: string][] {
  const documents: [string, string][] = []
  let bytesLeft: number = trialLimits.paperBytes
  list({
    file: tarball,
    sync: true,
    // The warehouse has checked its size.
    maxDecompressionRatio: Number.POSITIVE_INFINITY,
    onReadEntry(entry) {
      if (!documentPath.test(entry.path) || repetition.test(entry.path) || entry.size > bytesLeft)
        return
      bytesLeft -= entry.size
      const chunks: Buffer[] = []
      entry.on('data', (chunk: Buffer) => chunks.push(chunk))
      entry.on('end', () => documents.push([entry.path, Buffer.concat(chunks).toString()]))
    },
  })
  return documents
}

function noteComments(code: string, summaries: Map<string, string>): void {
  for (let start = code.indexOf('/**'); start >= 0; ) {
    const end = code.indexOf('*/', start + 2)
    if (end < 0) return
    const name = declaration.exec(code.slice(end + 2, end + 202))?.[1]
    if (name && !summaries.has(name)) {
      const comment = code.slice(start + 3, Math.min(end, start + commentChars))
      const prose = /@summary (.*)/.exec(comment)?.[1] ?? comment.split(/[\s*]@[a-z]/)[0] ?? ''
      keepSummary(summaries, name, prose)
    }
    start = code.indexOf('/**', end)
  }
}

/** A heading, list item or table row that begins with a name tells of that name. */
function noteReadme(readme: string, summaries: Map<string, string>): void {
  const lines = readme.split('\n').filter(line => line.trim() !== '')
  for (const [at, line] of lines.entries()) {
    const [lead = '', name] = readmeEntry.exec(line) ?? []
    if (!name) continue
    const next = lines[at + 1] ?? ''
    const prose = `${line.slice(lead.length)} ${readmeEntry.test(next) ? '' : next}`
    keepSummary(summaries, name, prose)
  }
}

function keepSummary(summaries: Map<string, string>, name: string, prose: string): void {
  const words = prose.slice(0, commentChars).replace(/https?:\S+|[\s*`|]+/g, ' ')
  const summary = words.trim().slice(0, trialLimits.summaryChars)
  if (summary.includes(' ')) keepFirst(summaries, name, summary)
}

function keepFirst(notes: Map<string, string>, name: string, note: string): void {
  if (!notes.has(name)) notes.set(name, note)
}

function typeOfLiteral(start: string): string {
  if (/\d/.test(start)) return 'number'
  return /['"]/.test(start) ? 'string' : 'boolean'
}
