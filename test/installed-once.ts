// Packages that tests need are installed outside the source, once for all runs.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdtemp, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { hashOf } from '../crypto/hash.ts'

/**
 * Writes the files into a folder, runs npm there with each list of arguments, and returns it. The
 * folder appears whole or not at all, also when two test runs install at once.
 */
export async function installedOnce(
  label: string,
  files: Record<string, string>,
  ...commands: string[][]
): Promise<string> {
  const hash = hashOf(JSON.stringify([files, commands])).slice(0, 12)
  const folder = join(tmpdir(), `are-${label}-${userInfo().username}-${hash}`)
  if (existsSync(folder)) return folder
  const draft = await mkdtemp(`${folder}-`)
  try {
    for (const [name, text] of Object.entries(files)) await writeFile(join(draft, name), text)
    for (const command of commands) {
      const args = [...command, '--ignore-scripts', '--no-audit', '--no-fund']
      await promisify(execFile)('npm', args, { cwd: draft, shell: process.platform === 'win32' })
    }
    await rename(draft, folder).catch(error => {
      if (!existsSync(folder)) throw error
    })
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
  return folder
}
