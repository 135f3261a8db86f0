import type {
  Callee,
  ExportCallee,
  Program,
} from '../../../../../agents/apps/mining/formats/program.ts'
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'
import {
  importLineOf,
  localNameOf,
  memberOf,
  specifierOf,
  variableFor,
} from '../../../packages/trial/import-line.ts'
import { type Names, namesInUse } from './expression.ts'

/** Gives each import, argument and step of a program a variable of its own. */
export class Naming implements Names {
  readonly parameters: string[]
  private readonly taken = new Set(namesInUse)
  /** By specifier, and then by exported name. */
  private readonly imports = new Map<string, Map<string, string>>()
  private readonly results: string[]

  constructor({ inputs, steps }: Program, examples: Example[]) {
    for (const { callee } of steps) if (callee.kind === 'export') this.import(callee)
    const nouns = Array.from({ length: inputs }, (_, at) => nounFor(examples[0]?.args[at]))
    this.parameters = nouns.map((noun, at) => {
      const isShared = nouns.indexOf(noun) !== nouns.lastIndexOf(noun)
      return this.claim(isShared ? `${noun}${at + 1}` : noun)
    })
    this.results = steps.map(({ callee }) => this.claim(variableFor(`after ${labelOf(callee)}`)))
  }

  get importLines(): string[] {
    return [...this.imports].map(([specifier, locals]) => importLineOf(specifier, locals))
  }

  input(at: number): string {
    return this.parameters[at] as string
  }

  step(at: number): string {
    return this.results[at] as string
  }

  export({ name, subpath, keys: [first = '', ...rest] }: ExportCallee): string {
    return this.imports.get(specifierOf(name, subpath))?.get(first) + rest.map(memberOf).join('')
  }

  claim(wanted: string): string {
    let name = wanted
    for (let count = 2; this.taken.has(name); count++) name = `${wanted}${count}`
    this.taken.add(name)
    return name
  }

  private import({ name, subpath, keys: [first = ''] }: ExportCallee): void {
    const specifier = specifierOf(name, subpath)
    const locals = this.imports.get(specifier) ?? new Map<string, string>()
    if (!locals.has(first)) locals.set(first, this.claim(localNameOf(specifier, first)))
    this.imports.set(specifier, locals)
  }
}

function nounFor(value: unknown): string {
  if (Array.isArray(value)) return 'list'
  if (typeof value === 'string') return 'text'
  if (typeof value === 'number') return 'number'
  return typeof value === 'boolean' ? 'flag' : 'data'
}

function labelOf(callee: Callee): string {
  if (callee.kind !== 'export') return callee.name ?? 'call'
  return localNameOf(specifierOf(callee.name, callee.subpath), callee.keys.at(-1) ?? '')
}
