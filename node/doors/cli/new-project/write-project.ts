import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join, resolve } from 'node:path'
import { AreError, messageOf } from '../../../errors.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import { projectFiles } from './template.ts'

export interface Written {
  folder: string
  files: string[]
}

/** Writes all of the project or none of it, beside whatever the folder holds already. */
export function writeProject(given: string): Written {
  return allOrNothing(resolve(given), draft => {
    const files = projectFiles(basename(draft.folder))
    // A new repository often has one already.
    if (draft.has('.gitignore')) files.delete('.gitignore')
    const taken = [...files.keys()].filter(name => draft.has(name))
    if (taken.length > 0) {
      const message = `${draft.folder} already has ${taken.join(', ')}, so nothing was written. Name another folder, or add --link to connect that project to this installation.`
      throw new AreError('conflict', message)
    }
    for (const [name, text] of files)
      draft.create(name, path => writeFileSync(path, text, { flag: 'wx' }))
    linkPackages(draft)
    return [...files.keys()]
  })
}

/** For a project that was checked out anew, or whose installation has moved. */
export function linkProject(given: string): Written {
  return allOrNothing(resolve(given), draft => {
    if (draft.has('package.json')) return linkPackages(draft)
    const message = `${draft.folder} has no package.json. Leave out --link to start a project there.`
    throw new AreError('not-found', message)
  })
}

/** From this installation, so that the project works with no network. What is installed there stays. */
function linkPackages(draft: Draft): string[] {
  const targets = Object.entries({
    'node_modules/are-agents': distFile('link'),
    'node_modules/@types/node': dirname(
      createRequire(import.meta.url).resolve('@types/node/package.json'),
    ),
  }).filter(([name]) => !existsSync(join(draft.folder, name)))
  for (const [name, target] of targets) {
    draft.create(name, path => {
      // At most a broken link is there.
      rmSync(path, { force: true })
      // Windows lets any user make a junction. Elsewhere it is a plain link.
      symlinkSync(target, path, 'junction')
    })
  }
  return targets.map(([name]) => name)
}

class Draft {
  readonly made: string[] = []

  constructor(readonly folder: string) {}

  has(name: string): boolean {
    return lstatSync(join(this.folder, name), { throwIfNoEntry: false }) !== undefined
  }

  create(name: string, write: (path: string) => void): void {
    const path = join(this.folder, name)
    const newFolder = mkdirSync(dirname(path), { recursive: true })
    if (newFolder !== undefined) this.made.push(newFolder)
    write(path)
    this.made.push(path)
  }
}

function allOrNothing(folder: string, fill: (draft: Draft) => string[]): Written {
  const draft = new Draft(folder)
  try {
    return { folder, files: fill(draft) }
  } catch (error) {
    for (const path of draft.made.toReversed()) rmSync(path, { recursive: true, force: true })
    if (error instanceof AreError) throw error
    const message = `Cannot write a project in ${folder} (${messageOf(error)}). Name a folder that you may write in.`
    throw new AreError('disk', message)
  }
}
