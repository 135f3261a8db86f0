// The exports of every module in a source tree, with its other functions and its comments.

import type { Node } from '@babel/types'
import { placeInTree } from '../../source/tree.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import type { Described, Exported, Passage } from '../exported.ts'
import { functionLimits } from '../limits.ts'
import { docOf } from './doc-comment.ts'
import { declarationName, scriptName } from './files.ts'
import { exportedOf, type Found, listExports } from './listing.ts'
import { type Module, Modules } from './modules.ts'
import type { Reading } from './package-outline.ts'
import type { Resolver } from './resolver.ts'
import { lineOf, paragraphsOf, proseOf } from './script.ts'
import type { Value } from './value.ts'

export function isModuleFile(file: string): boolean {
  return scriptName.test(file) && !declarationName.test(file) && !/\.min\.js$/.test(file)
}

export function readTree(resolver: Resolver): Reading {
  const modules = new Modules(resolver, functionLimits.parsedBytes.tree)
  const loaded = [...resolver.files.keys()]
    .filter(isModuleFile)
    .sort()
    .flatMap(file => modules.load(file) ?? [])
  const listings = loaded.flatMap(module =>
    [...listExports(module)].map(([name, found]) => ({ module, name, found })),
  )
  const isAtHome = ({ module, found }: { module: Module; found: Found }): boolean =>
    found.value.script === module.script
  // An index file only passes on what other modules export, though perhaps under a new name.
  const atHome = new Map<Value, Set<string>>()
  for (const { name, found } of listings.filter(isAtHome))
    atHome.set(found.value, (atHome.get(found.value) ?? new Set<string>()).add(name))
  const isRepeat = (it: (typeof listings)[number]): boolean => {
    const names = isAtHome(it) ? undefined : atHome.get(it.found.value)
    return Boolean(
      names && (names.has(it.name) || it.name.includes('.') || it.name === it.found.value.name),
    )
  }
  const exports = listings
    .filter(it => !isRepeat(it))
    .map(({ module: { script }, name, found }): Exported => {
      const place = placeInTree(script.file, name === 'default' ? found.value.name : undefined)
      return exportedOf(name, found, { ...place, subpath: script.file }, modules.types)
    })
  const byPlace = new Map<string, Described>(
    exports.flatMap(it => [it, ...it.methods]).map(it => [`${it.file}:${it.line}`, it]),
  )
  const passages = loaded.flatMap(module => passagesOf(module, byPlace))
  return { outline: { exports, passages }, faults: modules.faults }
}

/** Leaves out the comments that an export already has as its own. */
function passagesOf({ script, scope }: Module, exported: Map<string, Described>): Passage[] {
  const { file, text } = script
  const isTaken = (line: number): boolean => exported.has(`${file}:${line}`)
  const excerpt = ({ start }: Node): string =>
    oneLine(
      text.slice(start ?? 0, (start ?? 0) + functionLimits.summaryChars).split('\n')[0] ?? '',
      functionLimits.summaryChars,
    )
  const functions = [...scope.names.members.keys()].flatMap(name => {
    const value = scope.names.get(name)
    const node = value?.callables[0]?.node
    if (!value || !node || value.script !== script || isTaken(value.line)) return []
    const { summary, details } = docOf(value.comment)
    return { name, file, line: value.line, text: excerpt(node), details: `${summary} ${details}` }
  })
  const comments = paragraphsOf(script, script.comments).flatMap(paragraph => {
    const [first] = paragraph
    const { summary, details } = docOf(proseOf(paragraph))
    const next = (paragraph.at(-1)?.loc?.end.line ?? 0) + 1
    if (!first || !summary || exported.get(`${file}:${next}`)?.summary === summary) return []
    return { file, line: lineOf(first), text: summary, details }
  })
  return [...functions, ...comments]
}
