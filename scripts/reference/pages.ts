// The pages of docs/reference/. Each begins with text of its own, and ends with what the code says.
import { readFileSync } from 'node:fs'
import { commandsPage } from './commands.ts'
import { limitsPage } from './limits.ts'
import { metricsPage } from './metrics.ts'
import { settingsPage } from './settings.ts'

const mark = '<!-- `npm run reference` writes the rest from the code. -->\n'
const writers = {
  commands: commandsPage,
  limits: limitsPage,
  metrics: metricsPage,
  settings: settingsPage,
}

/** What each file should hold, by its path from the repository's root, which is the working folder. */
export async function referencePages(): Promise<Map<string, string>> {
  const pages = new Map<string, string>()
  for (const [name, write] of Object.entries(writers)) {
    const path = `docs/reference/${name}.md`
    const [head] = readFileSync(path, 'utf8').split(mark)
    pages.set(path, `${head}${mark}\n${(await write()).join('\n\n')}\n`)
  }
  return pages
}
