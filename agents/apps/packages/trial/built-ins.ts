// Node's built-in modules. Each can be imported; what no library stands in for throws when used.
import { nodeCrypto } from './crypto.ts'
import { fileURLToPath, fs, fsPromises } from './files.ts'
import { ask, unavailable } from './host.ts'
import { console, os, process } from './process.ts'
import { timers } from './timers.ts'
import { zlib } from './zlib.ts'

type Members = Record<string, unknown>
type Callable = (...args: unknown[]) => unknown

export interface Modules {
  requireFrom(path: string): (specifier: string) => unknown
  /** What scripts/build.js has bundled for that module. Empty if there is nothing. */
  library(name: string): Members
}

const globals = globalThis as unknown as Members

export function builtIn(name: string, modules: Modules): unknown {
  const sibling = modules.requireFrom('node:')
  const partOf = (whole: string, part: string): unknown => (sibling(whole) as Members)[part]
  if (name === 'process') return process
  if (name === 'console') return console
  if (name === 'path/posix') return sibling('path')
  if (name === 'assert/strict') return partOf('assert', 'strict')
  if (name === 'stream/promises') return partOf('stream', 'promises')
  if (name === 'util/types') return partOf('util', 'types')

  const constants = ask<Members>('constantsOf', name)
  const members = Object.assign(modules.library(name), constants, additions(name, modules))
  for (const member of ask<string[]>('membersOf', name)) {
    if (!(member in members)) members[member] = placeholder(`node:${name}'s ${member}`)
  }
  return members
}

function additions(name: string, modules: Modules): object {
  const fromGlobals = (...names: string[]): Members =>
    Object.fromEntries(names.map(each => [each, globals[each]]))
  switch (name) {
    case 'buffer':
      return fromGlobals('atob', 'btoa')
    case 'crypto':
      return nodeCrypto
    case 'diagnostics_channel':
      return { channel: quietChannel, tracingChannel: quietChannel, hasSubscribers: () => false }
    case 'fs':
      return { ...fs, promises: modules.requireFrom('node:')('fs/promises') }
    case 'fs/promises':
      return fsPromises
    case 'module':
      return { createRequire: (url: unknown) => modules.requireFrom(fileURLToPath(url)) }
    case 'os':
      return os
    case 'perf_hooks':
      return fromGlobals('performance')
    case 'timers':
      return timers
    case 'timers/promises':
      return {
        setTimeout: (delayMs: number, value: unknown) =>
          new Promise(resolve => timers.setTimeout(resolve, delayMs, value)),
        setImmediate: (value: unknown) => Promise.resolve(value),
      }
    case 'tty':
      return { isatty: () => false }
    case 'url':
      return { ...fromGlobals('URL', 'URLSearchParams'), fileURLToPath }
    case 'util':
      return fromGlobals('TextEncoder', 'TextDecoder')
    case 'zlib':
      return zlib()
    default:
      return {}
  }
}

/** No one listens in a trial. */
function quietChannel(): object {
  const trace = (work: Callable, _context: unknown, self: unknown, ...args: unknown[]): unknown =>
    work.apply(self, args)
  return { hasSubscribers: false, publish: () => {}, traceSync: trace, tracePromise: trace }
}

/** Can be extended, wrapped and taken apart as a package loads, but not called. */
export function placeholder(what: string): unknown {
  function absent(): never {
    return unavailable(what)
  }
  return new Proxy(absent, {
    get: (target, key) =>
      key in target || typeof key === 'symbol' || key === 'then'
        ? Reflect.get(target, key)
        : placeholder(`${what}.${key}`),
  })
}
