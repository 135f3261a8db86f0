// What a module exports, as a user would name it.

import { z } from 'zod'
import { groupBy } from '../../../../group-by.ts'

export interface Export {
  /** Such as `default`, `chunk` or `rgb.hex`. Two ways to reach one function may share it. */
  path: string
  /** From the module's namespace. */
  keys: string[]
  /** The same for names whose calls do the same. Absent for what cannot be called. */
  callId?: number | undefined
  isClass: boolean
  /** The same for one export of two modules, which no sandbox has side by side. */
  likeness: string
}

const surveySchema = z.object({
  found: z.array(
    z.object({
      keys: z.array(z.string()).min(1).max(4),
      functionId: z.int().optional(),
      callId: z.int().optional(),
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
  for (const each of found) {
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
    exports.push({ path, keys, callId, isClass, likeness: `${keys.at(-1)} ${sketch}` })
  }
  return { exports, complete }
}

export function isNamed(path: string, name: string): boolean {
  const isItsEnd = path.endsWith(`.${name}`) || path.endsWith(`/${name}`)
  return path === name || (name !== 'default' && isItsEnd)
}

/** For each function, its first name and all its others at the top level. */
export function byFunction(exports: Export[]): [Export, ...Export[]][] {
  const callable = exports.filter(({ callId }) => callId !== undefined)
  return [...groupBy(callable, ({ callId }) => `${callId}`).values()].map(([first, ...others]) => [
    first as Export,
    ...others.filter(({ path }) => !path.includes('.')),
  ])
}
