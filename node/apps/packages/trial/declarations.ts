// What a package's types tell a trial. It is kept in the package's image, so no search reads it anew.
import type { Exported, Option, Signature } from '../functions/exported.ts'
import { anyKind, kindsOf, type Shape, shapesOf, unionOf } from './kinds.ts'
import { trialLimits } from './limits.ts'

/** An option with a value, and how many arguments come before the options. */
export type Setting = [place: number, name: string, value: boolean | string]

export interface Declaration {
  shapes: Shape[]
  /** Of a class, its constructor's. */
  settings: Setting[]
}

/** By the path of an export. */
export type Declarations = Map<string, Declaration>

export function declarationsOf(exports: Exported[]): Declarations {
  return new Map(
    exports.map(({ export: path, signatures }) => [
      path,
      {
        shapes: distinct(signatures.flatMap(shapesOf)),
        settings: distinct(signatures.flatMap(settingsOf)).slice(0, trialLimits.settings),
      },
    ]),
  )
}

export function shapesIn(declarations: Declarations): Shape[] {
  return distinct([...declarations.values()].flatMap(({ shapes }) => shapes))
}

function settingsOf({ parameters }: Signature): Setting[] {
  return parameters.flatMap(({ options = [] }, place) =>
    options.flatMap(option =>
      valuesOf(option).map((value): Setting => [place, option.name, value]),
    ),
  )
}

/** Only a type with few values says what to try. One that is not known may be a switch. */
function valuesOf({ type = '' }: Option): (boolean | string)[] {
  return unionOf(type).flatMap((member): (boolean | string)[] => {
    if (/^boolean$/i.test(member)) return [true, false]
    if (member === 'true' || member === 'false') return [member === 'true']
    if (kindsOf(member) === anyKind) return [true]
    return /^(['"])([^'"\\]*)\1$/.exec(member)?.slice(2) ?? []
  })
}

function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map(item => [JSON.stringify(item), item])).values()]
}
