// The cache of Yarn 1, which keeps each tarball beside its unpacked files. It is only read.
import { createReadStream, existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fits, type WantedTarball } from '../upstream/integrity.ts'
import type { Environment } from '../upstream/npm-settings.ts'
import { saveTarball } from '../upstream/tarball-file.ts'

export class YarnCache {
  private readonly folder: string
  private entries: Promise<string[]> | undefined

  constructor(env: Environment) {
    this.folder = join(env.YARN_CACHE_FOLDER ?? usualFolder(env), 'v6')
  }

  /** Copies a tarball out, and says whether it was there. */
  async copy({ name, version, integrity }: WantedTarball, file: string): Promise<boolean> {
    if (!integrity) return false
    this.entries ??= readdir(this.folder).catch(() => [])
    for (const entry of await this.entries) {
      if (!entry.includes(`-${version}-`)) continue
      const tarball = join(this.folder, entry, 'node_modules', name, '.yarn-tarball.tgz')
      if (!existsSync(tarball)) continue
      await saveTarball(createReadStream(tarball), file)
      if (await fits(file, integrity)) return true
    }
    return false
  }
}

function usualFolder(env: Environment): string {
  const home = process.getuid?.() === 0 ? '/usr/local/share' : (env.HOME ?? homedir())
  if (process.platform === 'win32')
    return join(env.LOCALAPPDATA ?? join(home, 'AppData/Local'), 'Yarn/Cache')
  if (env.XDG_CACHE_HOME) return join(env.XDG_CACHE_HOME, 'yarn')
  return join(home, process.platform === 'darwin' ? 'Library/Caches/Yarn' : '.cache/yarn')
}
