// The exports of one module, as its users would name and import them.
import { importLineOf, localNameOf, memberOf } from '../../trial/import-line.ts'
import type { Described, Exported, Method } from '../exported.ts'
import { functionLimits } from '../limits.ts'
import { docOf } from './doc-comment.ts'
import { exportsOf, type Module } from './modules.ts'
import { signaturesOf } from './signatures.ts'
import type { Types } from './types.ts'
import { Value } from './value.ts'

export interface Found {
  /** From the module's namespace. */
  keys: string[]
  value: Value
}

export interface Place {
  subpath: string
  /** What the import line names. */
  specifier: string
  /** For the default export. */
  localName?: string | undefined
}

/** As in the CommonJS that was compiled from an ES module. */
const mostDefaults = 2
const shownName = /^[^\p{C}\p{Z}._][^\p{C}\p{Z}.]{0,79}$/u

function isMember(name: string): boolean {
  return shownName.test(name) && name !== 'prototype' && name !== 'constructor'
}

/** By export name. Members of the default export go by their own names, unless those are taken. */
export function listExports(module: Module): Map<string, Found> {
  const all = exportsOf(module)
  const listed = new Map<string, Found>()
  if (!all) return listed
  const seen = new Set<Value>()
  const queue: Found[] = module.isCommonJs ? [{ keys: ['default'], value: all }] : []
  for (const name of module.isCommonJs ? [] : all.members.keys()) {
    // In declarations, a name without a value is a type. In code, it comes from a dependency.
    const isType = /\.[cm]?tsx?$/.test(module.script.file)
    const value =
      all.get(name) ??
      (isType ? undefined : new Value('unknown', module.script, module.script.program))
    if (value && shownName.test(name)) queue.push({ keys: [name], value })
  }
  for (const { keys, value } of queue) {
    const path = pathOf(keys)
    const name = path.join('.') || 'default'
    const isTop = keys.length === 1 || (module.isCommonJs && keys.length === 2)
    const isWanted = value.isCallable || (isTop && (path.length > 0 || !module.isCommonJs))
    const isNew = !seen.has(value)
    if (isWanted && (isNew || path.length <= 1) && !listed.has(name))
      listed.set(name, { keys: keysIn(module, keys), value })
    seen.add(value)
    // A type whose `default` is of the same type gives a new value at each step, and no longer path.
    const isDeep =
      path.length >= functionLimits.memberDepth || keys.length - path.length > mostDefaults
    if (!isNew || isDeep || queue.length > functionLimits.entries) continue
    for (const key of value.members.keys()) {
      const member = isMember(key) && value.get(key)
      if (member) queue.push({ keys: [...keys, key], value: member })
    }
  }
  return listed
}

/** An ES module can import by name only what Node detects in a CommonJS one. */
export function keysIn({ isCommonJs, detected }: Module, keys: string[]): string[] {
  if (!isCommonJs) return keys
  const [first = '', ...rest] = keys[0] === 'default' ? keys.slice(1) : keys
  if (first === '') return keys
  return first !== 'default' && detected.has(first) ? [first, ...rest] : ['default', first, ...rest]
}

function pathOf(keys: string[]): string[] {
  const start = keys.findIndex(key => key !== 'default')
  return start < 0 ? [] : keys.slice(start)
}

export function exportedOf(
  name: string,
  { keys, value }: Found,
  place: Place,
  types: Types,
): Exported {
  const { subpath, specifier, localName = specifier } = place
  const [first = '', ...rest] = keys
  const local = localNameOf(localName, first)
  const methods = methodsOf(value, types)
  const isClass =
    value.kind === 'class' || (methods.length > 0 && /^\p{Lu}/u.test(value.name ?? ''))
  const about = describe(value, types)
  const isFunction = value.kind === 'function' || about.signatures.length > 0
  return {
    ...{ export: name, subpath, keys },
    kind: isClass ? 'class' : isFunction ? 'function' : 'value',
    ...about,
    methods: isClass ? methods : [],
    importLine: importLineOf(specifier, new Map([[first, local]])),
    reference: local + rest.map(memberOf).join(''),
  }
}

function methodsOf(value: Value, types: Types): Method[] {
  const prototype = value.isCallable ? value.get('prototype') : undefined
  if (value.kind !== 'class' && !/^\p{Lu}/u.test(value.name ?? '')) return []
  return [...(prototype?.members.keys() ?? [])].flatMap(name => {
    const method = isMember(name) ? prototype?.get(name) : undefined
    if (method?.kind !== 'function' || docOf(method.comment).isInternal) return []
    return { name, ...describe(method, types) }
  })
}

function describe(value: Value, types: Types): Described {
  const doc = docOf(value.comment)
  const { summary, details } = doc
  const signatures = value.kind === 'object' ? [] : signaturesOf(value, doc, types)
  return { signatures, summary, details, file: value.script.file, line: value.line }
}
