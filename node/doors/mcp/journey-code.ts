// Bundling reads files with the user's rights, and a journey can return what it has imported. So an
// assistant's code may import only from its project, and never the home's keys and token.
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, sep } from 'node:path'
import { AreError, messageOf } from '../../errors.ts'
import type { Home } from '../../home/layout.ts'
import { type AgentBundle, bundleAgent } from '../bundling/bundle-agent.ts'

export async function bundleProjectFile(file: string, home: Home): Promise<AgentBundle> {
  const project = await realpath('.')
  const secret = await realpath(home.folder).catch(() => home.folder)
  return bundleAgent(file, path => {
    if (path.startsWith(join(secret, sep)))
      return `${path} is in the peer's home, which no journey may read.`
    if (path.startsWith(join(project, sep))) return undefined
    return `${path} is outside ${project}, where \`are mcp\` was started. Move it there.`
  })
}

export async function bundleText(source: string): Promise<AgentBundle> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'are-journey-')))
  const file = join(folder, 'journey.ts')
  const advice = 'Code given as `source` imports no files. Save it in the project, and give `file`.'
  try {
    await writeFile(file, source)
    return await bundleAgent(file, path => (path === file ? undefined : advice))
  } catch (error) {
    throw new AreError('invalid', messageOf(error).replaceAll(file, 'source'))
  } finally {
    await rm(folder, { recursive: true })
  }
}
