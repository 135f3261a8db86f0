import { lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join, resolve } from 'node:path'
import { AreError, messageOf } from '../../../errors.ts'
import { projectFiles } from './template.ts'

/** Linked from this installation, so that the project works with no network. */
const linkedPackages = ['are-agents', '@types/node']

/** Writes all of the project or none of it, beside whatever the folder holds already. */
export function writeProject(given: string): { folder: string; files: string[] } {
  const folder = resolve(given)
  const made: string[] = []
  const create = (name: string, write: (path: string) => void): void => {
    const path = join(folder, name)
    const newFolder = mkdirSync(dirname(path), { recursive: true })
    if (newFolder !== undefined) made.push(newFolder)
    write(path)
    made.push(path)
  }
  try {
    const isThere = (name: string): boolean =>
      lstatSync(join(folder, name), { throwIfNoEntry: false }) !== undefined
    const files = projectFiles(basename(folder))
    // A new repository often has one already.
    if (isThere('.gitignore')) files.delete('.gitignore')
    const taken = [...files.keys()].filter(isThere)
    if (taken.length > 0) {
      const message = `${folder} already has ${taken.join(', ')}, so nothing was written. Name another folder.`
      throw new AreError('conflict', message)
    }
    for (const [name, text] of files)
      create(name, path => writeFileSync(path, text, { flag: 'wx' }))
    for (const name of linkedPackages) {
      const target = dirname(createRequire(import.meta.url).resolve(`${name}/package.json`))
      // Windows lets any user make a junction. Elsewhere it is a plain link.
      if (!isThere(`node_modules/${name}`))
        create(`node_modules/${name}`, path => symlinkSync(target, path, 'junction'))
    }
    return { folder, files: [...files.keys()] }
  } catch (error) {
    for (const path of made.reverse()) rmSync(path, { recursive: true, force: true })
    if (error instanceof AreError) throw error
    const message = `Cannot write a project in ${folder} (${messageOf(error)}). Name a folder that you may write in.`
    throw new AreError('disk', message)
  }
}
