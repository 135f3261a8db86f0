import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, join, posix } from 'node:path'
import { checkUnpackedSize } from './archive.ts'
import { type Manifest, readManifest, stringsIn } from './manifest.ts'
import { publishedFiles } from './published-files.ts'
import type { Workspace } from './workspaces.ts'

/** Beside the dependencies, these are never part of a published package, and may hold secrets. */
const unpublished = ['node_modules', '.git', '.npmrc']

/** Whether a package manager would put a package at this path. */
export function isInstalled(folder: string): boolean {
  const parent = dirname(folder)
  return basename(basename(parent).startsWith('@') ? dirname(parent) : parent) === 'node_modules'
}

/** The files that belong to the package in a folder: sorted, relative, with forward slashes. */
export async function packageFiles(
  folder: string,
  manifest: Manifest,
  workspace: Workspace | undefined,
  signal?: AbortSignal,
): Promise<string[]> {
  // An installed package went through npm's rules once. A second pass could drop files.
  const own = isInstalled(folder)
    ? await filesUnder(folder, '', unpublished)
    : await publishedFiles(folder, manifest, workspace, signal)
  return [...new Set([...own, ...(await bundledFiles(folder, manifest))])].sort()
}

/** npm does not fetch bundled dependencies, or theirs: they must be in the tarball. */
async function bundledFiles(folder: string, manifest: Manifest): Promise<string[]> {
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies
  const names = new Set(bundled === true ? dependenciesOf(manifest) : stringsIn(bundled))
  let files: string[] = []
  for (const name of names) {
    const path = `node_modules/${name}`
    if (name.includes('..') || !existsSync(join(folder, path, 'package.json'))) continue
    const found = await filesUnder(folder, path, ['.git', '.npmrc'])
    files = files.concat(found)
    for (const file of found.filter(file => isManifestOfPackage(file))) {
      const needed = dependenciesOf(await readManifest(join(folder, dirname(file))))
      for (const dependency of needed) names.add(dependency)
    }
  }
  return files
}

function isManifestOfPackage(file: string): boolean {
  return basename(file) === 'package.json' && isInstalled(dirname(file))
}

function dependenciesOf({ dependencies, optionalDependencies }: Manifest): string[] {
  return Object.keys({ ...Object(dependencies), ...Object(optionalDependencies) })
}

async function filesUnder(root: string, start: string, leftOut: string[]): Promise<string[]> {
  const files: string[] = []
  const folders = [start]
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      if (folder === start && leftOut.includes(entry.name)) continue
      if (entry.isDirectory()) folders.push(posix.join(folder, entry.name))
      else if (entry.isFile()) files.push(posix.join(folder, entry.name))
    }
    checkUnpackedSize(files.length, 0)
  }
  return files
}
