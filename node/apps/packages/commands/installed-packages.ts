import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { distFile } from '../../../platform/sandbox/dist-file.ts'

/** The folders of all that ARE depends on, wherever the package manager has put them. */
export function installedPackages(): string[] {
  const folders = new Set([realpathSync(distFile('..'))])
  for (const folder of folders) {
    const manifest = join(folder, 'package.json')
    const { dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8'))
    for (const name of Object.keys(dependencies)) {
      const places = (createRequire(manifest).resolve.paths(name) ?? []).map(place =>
        join(place, name),
      )
      const found = places.find(place => existsSync(join(place, 'package.json')))
      if (found) folders.add(realpathSync(found))
    }
  }
  return [...folders].slice(1)
}
