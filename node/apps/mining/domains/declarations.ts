// The functions that a package offers, read from its text. No code of it runs.
import { posix } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { readArchive } from '../../packages/warehouse/archive.ts'
import type { Manifest } from '../../packages/warehouse/manifest.ts'
import { domainLimits } from '../limits.ts'

/** A function's name, and the first sentence of its comment, which may be empty. */
export type Declaration = [name: string, summary: string]

const extension = /(?:\.d)?\.[cm]?[jt]s$/
const aside = /(?:^|\/)(?:_|(?:tests?|locales?|examples?|bin|fp|node_modules)\/)|\.(?:min|test)\./
const name = String.raw`([a-zA-Z][\w$]{1,40})`
const declared = new RegExp(
  String.raw`^\s{0,40}(?:(?:export|default|declare|async|static) ){0,4}(?:(?:function|var|let|const) |\w{1,40}\.)?${name} ?[(<=:]`,
)
const exported = new RegExp(
  String.raw`\bexport (?:declare )?(?:async )?(?:function|const) ${name}|\bexports\.${name} = `,
  'g',
)
const exportList = /\b(?:export|module\.exports =) ?\{([^{}]{1,20000})\}/g
const passedOn =
  /(?:export \* from |(?:__exportStar\(|module\.exports = )require\()['"](\.[^'"]{0,200})/g
const notNames = new Set([
  'default',
  'index',
  'function',
  'if',
  'for',
  'constructor',
  'type',
  'export',
  'exports',
])

/** A guess, which errs towards too many: what is declared anywhere, and named by the main module. */
export async function declarationsOf(tarball: string, manifest: Manifest): Promise<Declaration[]> {
  const sources = await sourcesOf(tarball)
  const mainText = mainTextOf(manifest, sources)
  const offered = new Set(mainText.match(/[\w$]+/g))
  const summaries = new Map<string, string>()
  const note = (found: string, summary = ''): void => {
    const isFunction = /^[a-z]/.test(found) && !notNames.has(found)
    if (isFunction && offered.has(found) && !summaries.get(found)) summaries.set(found, summary)
  }
  for (const [path, text] of sources) {
    note(posix.basename(path).replace(extension, ''))
    for (const [found, summary] of documented(text)) note(found, summary)
    if (text.length > domainLimits.unbrokenChars) await setImmediate()
  }
  for (const [, one, other] of mainText.matchAll(exported)) note(one ?? other ?? '')
  for (const [, list = ''] of mainText.matchAll(exportList)) {
    for (const item of list.split(',')) note(/(\w+)\s*(?::|$)/.exec(item.slice(0, 100))?.[1] ?? '')
  }
  return [...summaries].slice(0, domainLimits.functionsPerPackage)
}

async function sourcesOf(tarball: string): Promise<Map<string, string>> {
  const sources = new Map<string, string>()
  let roomBytes = domainLimits.sourceBytes
  await readArchive(tarball, (path, entry) => {
    const fits = entry.size <= Math.min(roomBytes, domainLimits.fileBytes)
    if (fits && extension.test(path) && !aside.test(path)) {
      roomBytes -= entry.size
      const chunks: Buffer[] = []
      entry.on('data', chunk => chunks.push(chunk))
      entry.on('end', () => sources.set(path, Buffer.concat(chunks).toString()))
    }
    entry.resume()
  })
  return sources
}

/** Each form of the main module, with the modules whose exports it passes on. */
function mainTextOf(manifest: Manifest, sources: Map<string, string>): string {
  const byModule = new Map<string, string>()
  for (const [path, text] of sources) {
    const module = moduleOf(path)
    byModule.set(module, `${byModule.get(module) ?? ''}\n${text}`)
  }
  const { main, module, types, exports } = manifest
  const entries = JSON.stringify([main ?? 'index', module, types, Object(exports)['.'] ?? exports])
  const modules = new Set(entries.match(/[^"]+/g)?.map(moduleOf))
  const texts: string[] = []
  for (const reached of modules) {
    const path = byModule.has(reached) ? reached : `${reached}/index`
    const text = byModule.get(path) ?? ''
    texts.push(text)
    for (const [, target = ''] of text.matchAll(passedOn))
      modules.add(moduleOf(posix.join(posix.dirname(path), target)))
  }
  return texts.join('\n').slice(0, domainLimits.fileBytes)
}

function moduleOf(path: string): string {
  return posix.normalize(path).replace(extension, '').replace(/\/$/, '')
}

function* documented(text: string): Iterable<Declaration> {
  for (const piece of text.split('/**').slice(1)) {
    const end = piece.indexOf('*/')
    const comment = piece.slice(0, Math.min(Math.max(end, 0), domainLimits.commentChars))
    const found = declared.exec(piece.slice(end + 2, end + 200))?.[1]
    if (found && !/@(?:private|internal|ignore)\b/.test(comment)) yield [found, summaryOf(comment)]
  }
}

function summaryOf(comment: string): string {
  const prose = comment.replace(/^[ \t]*\*/gm, '').replace(/\s+/g, ' ')
  const start = /@(?:summary|description) (.*)/.exec(prose)?.[1] ?? prose
  const plain = start.replace(/\]\([^)]{0,300}\)|[[\]`*]/g, '')
  const [sentence = ''] = plain.split(/\.\s|(?:^|\s)@\w/)
  return sentence.trim().slice(0, domainLimits.summaryChars)
}
