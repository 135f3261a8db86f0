// What a module exports, as a user would name it.

import { z } from 'zod'
import { groupBy } from '../../../../group-by.ts'
import type { Declaration } from '../declarations.ts'

/** One function or class, as it is tried. */
export interface Subject {
  /** Its place in the guest's survey. */
  at: number
  names: Export[]
  isCallable: boolean
  isConstructor: boolean
  declaration?: Declaration | undefined
  /** It has a hit already, so nothing is left out if a further call of it is stopped. */
  isFound?: boolean
}

export interface Export {
  at: number
  /** Such as `default`, `chunk` or `rgb.hex`. Two ways to reach one function may share it. */
  path: string
  /** From the module's namespace. */
  keys: string[]
  /** The same for names whose calls do the same. Absent for what cannot be called. */
  callId?: number | undefined
  isClass: boolean
  /** The same for every name of what can be constructed, and absent for all else. */
  constructorId?: number | undefined
  declaration?: Declaration | undefined
  /** The same for one export of two modules, which no sandbox has side by side. */
  likeness: string
}

const surveySchema = z.object({
  found: z.array(
    z.object({
      keys: z.array(z.string()).min(1).max(4),
      functionId: z.int().optional(),
      callId: z.int().optional(),
      isConstructor: z.boolean().optional(),
      sketch: z.string().max(200).optional(),
    }),
  ),
  complete: z.boolean(),
})

/** A key that can be shown on a terminal, and told apart in a path. */
const showable = /^[^\p{C}\p{Z}.]{1,80}$/u

/** Reads the guest's survey, which a package may have tampered with. */
export function exportsIn(surveyJson: string): { exports: Export[]; complete: boolean } {
  const { found, complete } = surveySchema.parse(JSON.parse(surveyJson))
  const takers = new Map<string, (typeof found)[number]>()
  const exports: Export[] = []
  for (const [at, each] of found.entries()) {
    const { keys, functionId, callId, sketch = '' } = each
    if (!keys.every(key => showable.test(key))) continue
    // Members of the default export go by their own names, unless those are taken.
    const full = keys.join('.')
    const short = full.replace(/^default\./, '')
    const taker = takers.get(short)
    const isSame = taker !== undefined && taker.functionId === functionId
    if (isSame && taker.callId === callId) continue
    // Compiled from an ES module: the default export is a field of `module.exports`.
    const isUnwrapped = short === 'default' && taker?.functionId === undefined
    const path = !taker || isSame || isUnwrapped ? short : full
    takers.set(path, each)
    const isClass = functionId !== undefined && callId === undefined
    const constructorId = each.isConstructor ? functionId : undefined
    exports.push({
      at,
      path,
      keys,
      callId,
      isClass,
      constructorId,
      likeness: `${keys.at(-1)} ${sketch}`,
    })
  }
  return { exports, complete }
}

export function isNamed(path: string, name: string): boolean {
  const isItsEnd = path.endsWith(`.${name}`) || path.endsWith(`/${name}`)
  return path === name || (name !== 'default' && isItsEnd)
}

/** For each function, its first name and all its others at the top level. */
export function byFunction(exports: Export[]): [Export, ...Export[]][] {
  return namesOf(exports.filter(({ callId }) => callId !== undefined))
}

export function subjectsIn(exports: Export[]): Subject[] {
  const constructed = new Set<number | undefined>([undefined])
  return namesOf(exports.filter(it => it.isClass || it.callId !== undefined)).map(names => {
    const [{ at, isClass, constructorId }] = names
    const isConstructor = !constructed.has(constructorId)
    constructed.add(constructorId)
    const declaration = names.find(name => name.declaration)?.declaration
    return { at, names, isCallable: !isClass, isConstructor, declaration }
  })
}

function namesOf(exports: Export[]): [Export, ...Export[]][] {
  const groups = groupBy(exports, ({ callId, constructorId }) => `${callId ?? constructorId}`)
  return [...groups.values()].map(([first, ...others]) => [
    first as Export,
    ...others.filter(({ path }) => !path.includes('.')),
  ])
}
