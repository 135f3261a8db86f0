// Whoever passes on a library's code must pass on its licence.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const packageFolder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/
const licenceFile = /^(?:licen[cs]e|copying|notice)/i

/** Takes the results of esbuild, with their metafiles. */
export function writeLicences(results, file) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs))
  const files = inputs.filter(input => !input.startsWith('(disabled):'))
  const folders = new Set(files.flatMap(input => packageFolder.exec(input) ?? []))
  const notices = new Set([...folders].map(noticeOf).sort())
  const heading = 'The files in this folder hold code of these packages.'
  writeFileSync(file, `${[heading, ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`)
}

function noticeOf(folder) {
  const read = name => readFileSync(join(folder, name), 'utf8').trim()
  const { name, version, license, author, repository } = JSON.parse(read('package.json'))
  const texts = readdirSync(folder).filter(entry => licenceFile.test(entry))
  if (!license && texts.length === 0) throw new Error(`${name} has no licence: do not bundle it.`)
  const facts = [
    `${name} ${version}`,
    license,
    author?.name ?? author,
    repository?.url ?? repository,
  ]
  return [facts.filter(Boolean).join('\n'), ...texts.map(read)].join('\n\n')
}
