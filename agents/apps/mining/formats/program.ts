// A mined program, as data. The peer that writes or runs one makes the code from it.
import type { PackageVersion } from '../../packages/sdk/warehouse.ts'

/** One of the function's arguments, an earlier step's result, or a value from the request. */
export type Plain = { input: number } | { step: number } | { constant: Constant }

export type Constant = string | number | boolean | string[]

export type Operand = Plain | { options: [name: string, value: Plain][] }

/** Over a list's items, to change or to choose them, or over an object's keys or values. */
export type Repetition = 'map' | 'filter' | 'keys' | 'values'

export interface Component extends PackageVersion {
  /** Such as `default`, `chunk` or `rgb.hex`. */
  export: string
}

export interface ExportCallee extends Component {
  kind: 'export'
  /** What follows the package's name in the import, such as `sync`. Empty for the main module. */
  subpath: string
  /** From the module's namespace. */
  keys: string[]
  isClass?: boolean
}

export type Callee =
  | ExportCallee
  /** Of the first operand. With no name, that operand is itself called. */
  | { kind: 'method'; name?: string }
  | { kind: 'property'; name: string }
  /** One of the language's own steps, such as `split` or `sum`. */
  | { kind: 'basic'; name: string }

export interface Step {
  callee: Callee
  operands: Operand[]
  /** The call is made for each item of the operand at `at`. */
  over?: { at: number; as: Repetition }
  isAsync?: boolean
}

/** Plain data, which may be stored and mailed. The last step gives the result. */
export interface Program {
  format: 1
  /** How many arguments it takes. */
  inputs: number
  steps: Step[]
}

/** The packages' functions that a program calls, in order. */
export function componentsOf({ steps }: Program): Component[] {
  return steps.flatMap(({ callee }) =>
    callee.kind === 'export'
      ? { name: callee.name, version: callee.version, export: callee.export }
      : [],
  )
}
