// Turns the files of a module tree into source that QuickJS can run.
import { existsSync, readFileSync } from 'node:fs'
import { createRequire, isBuiltin } from 'node:module'
import { posix } from 'node:path'
import { initSync, parse } from 'cjs-module-lexer'
import { quote } from '../../../../../agents/formats/literal.ts'
import { hasCode } from '../../../../errors.ts'
import { distFile } from '../../../../platform/sandbox/dist-file.ts'
import type { ModuleTree } from './module-tree.ts'

export type Format = 'built-in' | 'commonjs' | 'json' | 'module'

initSync()

/** Loading these prints a warning or changes the thread. */
const notToLoad = /^(?:_|sys$|wasi$|domain$|repl$|test|trace_events$|inspector|punycode$)/

const tables = ['constants', 'METHODS', 'STATUS_CODES', 'builtinModules']

export function formatOf(tree: ModuleTree, path: string): Format {
  if (path.startsWith('node:')) return 'built-in'
  if (path.endsWith('.json')) return 'json'
  if (path.endsWith('.cjs')) return 'commonjs'
  const type = path.endsWith('.mjs') ? 'module' : tree.typeOf(path)
  if (type === 'module' || type === 'commonjs') return type
  return hasModuleSyntax(tree.textOf(path)) ? 'module' : 'commonjs'
}

/** A function expression with the parameters that Node gives a CommonJS file. */
export function wrapperSource(tree: ModuleTree, path: string): string {
  const body = path.startsWith('node:') ? libraryFor(path) : withoutShebang(tree.textOf(path))
  return `(function (exports, require, module, __filename, __dirname) {${body}\n})`
}

/** For `import`. Other formats get a module with the names that Node would find in them. */
export function moduleSource(tree: ModuleTree, path: string): string {
  const format = formatOf(tree, path)
  if (format === 'module') {
    const text = withoutShebang(tree.textOf(path))
    if (!text.includes('import.meta')) return text
    const meta = { url: `file://${path}`, filename: path, dirname: posix.dirname(path) }
    return `Object.assign(import.meta, ${JSON.stringify(meta)});${text}`
  }
  const names = new Set(format === 'built-in' ? membersOf(path) : namesIn(tree, path, new Set()))
  names.delete('default')
  const exports = [...names].map(
    (name, at) =>
      `const _${at} = __trial.ownField(all, ${quote(name)}); export { _${at} as ${quote(name)} };`,
  )
  return `const all = __trial.load(${quote(path)}); export default all; ${exports.join('')}`
}

/** The names that a built-in module has in Node. */
export function membersOf(name: string): string[] {
  return Object.keys(realModule(name))
}

/** Its tables, which are the same on every machine with this Node. */
export function constantsOf(name: string): object {
  const members = Object.entries(realModule(name))
  return Object.fromEntries(members.filter(([key]) => tables.includes(key)))
}

function realModule(name: string): object {
  const bare = name.replace(/^node:/, '')
  if (!isBuiltin(bare) || notToLoad.test(bare)) return {}
  return createRequire(import.meta.url)(`node:${bare}`)
}

function libraryFor(path: string): string {
  if (!/^node:[a-z_-]+$/.test(path)) return ''
  const file = distFile(`sandbox/built-ins/${path.slice('node:'.length)}.js`)
  return existsSync(file) ? readFileSync(file, 'utf8') : ''
}

function namesIn(tree: ModuleTree, path: string, seen: Set<string>): string[] {
  if (seen.has(path) || !/\.c?js$/.test(path)) return []
  seen.add(path)
  const { exports = [], reexports = [] } = attempt(() => parse(tree.textOf(path))) ?? {}
  const passedOn = reexports.flatMap(specifier => {
    const other = attempt(() => tree.resolve(path, specifier, 'require'))
    return other ? namesIn(tree, other, seen) : []
  })
  return [...exports, ...passedOn]
}

/** A file that cannot be read here has no names. Running it tells what is wrong with it. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

export function hasModuleSyntax(text: string): boolean {
  if (!/\b(?:import|export)\b/.test(text)) return false
  try {
    parse(text)
    return false
  } catch (error) {
    return (
      hasCode(error, 'ERR_LEXER_ESM_SYNTAX') ||
      /^Unexpected (?:import|export)/.test((error as Error).message)
    )
  }
}

function withoutShebang(text: string): string {
  return text.replace(/^#!/, '//')
}
