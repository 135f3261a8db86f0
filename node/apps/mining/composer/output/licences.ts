import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { codeSpan, fenced } from './markdown.ts'
import type { Installed } from './order.ts'

const licenceFile = /^(?:(?:un)?licen[cs]e|copying|notice)\b|-licen[cs]e\b/i

/** One page with each package's licence, and the texts that the package came with. */
export async function licencesPage(packages: (Installed & { folder: string })[]): Promise<string> {
  const sections = ['# Licences of the packages in node_modules']
  if (packages.length === 0) sections.push('This program uses no package.')
  for (const { name, version, license, folder } of packages) {
    sections.push(`## ${codeSpan(`${name}@${version}`)}`)
    sections.push(license ? `Licence: ${codeSpan(license)}` : 'Its package.json names no licence.')
    const entries = await readdir(folder, { withFileTypes: true })
    const files = entries.filter(entry => entry.isFile() && licenceFile.test(entry.name))
    if (files.length === 0) sections.push('It has no licence file.')
    for (const file of files) sections.push(fenced(await readFile(join(folder, file.name), 'utf8')))
  }
  return `${sections.join('\n\n')}\n`
}
