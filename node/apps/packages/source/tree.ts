import { join, posix } from 'node:path'
import type { Component } from '../warehouse/component.ts'
import type { Manifest } from '../warehouse/manifest.ts'

export interface LeftOut {
  /** Within the tree. */
  path: string
  reason: string
  /** It is too large or cannot be read, so a pattern may miss a line. */
  isUnread?: true
}

/**
 * A copy of a working tree. Searches treat it as a package, under a version that stands for its
 * peer and folder. The warehouse knows nothing of it, so it claims no name and is never served.
 */
export interface SourceTree extends Component {
  /** Its folder. */
  tree: string
  files: number
  leftOut: LeftOut[]
  /** Its own package.json, or an empty one. */
  manifest: Manifest
  /** What the packages in it need from outside, by name. */
  dependencies: Record<string, unknown>
  /** Of its files' names, sizes and times when they were copied. */
  fingerprint: string
  isWatched: boolean
}

export function isTree(held: Component): held is SourceTree {
  return 'tree' in held
}

/** In the compiled copy of a tree. One folder holds them all, so they reach the rest alike. */
export const compiledFolder = '.compiled'

export function compiledNameOf(file: string): string {
  return encodeURIComponent(file).replaceAll('%', '~')
}

export function tarballsOf(folder: string, filesHash: string): { plain: string; runnable: string } {
  return {
    plain: join(folder, `${filesHash}.tgz`),
    runnable: join(folder, `${filesHash}.compiled.tgz`),
  }
}

/** How a module of a source tree is imported from the tree's top folder. */
export function placeInTree(
  file: string,
  ownName?: string,
): { specifier: string; localName: string } {
  const { name, dir } = posix.parse(file)
  return { specifier: `./${file}`, localName: ownName ?? ((name === 'index' && dir) || name) }
}
