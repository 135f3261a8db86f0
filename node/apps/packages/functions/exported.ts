// What the index knows of a package's code. It is read without running any, so it can miss exports
// that are made at run time.
import type { SourceLine } from '../../../../agents/apps/packages/formats/search.ts'

export interface Option {
  name: string
  type?: string | undefined
  summary?: string | undefined
}

export interface Parameter {
  name: string
  /** As its declaration or doc comment spells it. */
  type?: string | undefined
  /** What `type` stands for, if it is a short alias such as a union of literals. */
  resolved?: string | undefined
  optional?: boolean | undefined
  rest?: boolean | undefined
  /** Its fields, if it is an object of options. */
  options?: Option[] | undefined
}

export interface Signature {
  parameters: Parameter[]
  returns?: string | undefined
}

export interface Described {
  /** One for each overload; of a class, its constructor's. Empty if they are not known. */
  signatures: Signature[]
  /** The start of its doc comment, or of what the README says of it. */
  summary: string
  /** The further words of its comments. */
  details: string
  file: string
  line: number
}

export interface Method extends Described {
  name: string
}

export interface Exported extends Described {
  /** Such as `default`, `chunk`, `rgb.hex` or, outside the main module, `sync/parse`. */
  export: string
  /** What follows the package's name in an import. In a source tree, the module's file. */
  subpath: string
  /** The way to it from the module's namespace. */
  keys: string[]
  kind: 'function' | 'class' | 'value'
  /** Of a class's instances. */
  methods: Method[]
  importLine: string
  /** The expression that names it after `importLine`, such as `lodash.chunk`. */
  reference: string
}

/** In a source tree: a comment, or a function that is not exported. */
export interface Passage extends SourceLine {
  name?: string | undefined
  details: string
}

export interface Outline {
  exports: Exported[]
  passages: Passage[]
}

export type OutlineEntry = { exported: Exported; method?: Method } | { passage: Passage }

/** All that words can find. The word index knows each by its place in this list. */
export function entriesOf({ exports, passages }: Outline): OutlineEntry[] {
  return [
    ...exports.flatMap(exported => [
      { exported },
      ...exported.methods.map(method => ({ exported, method })),
    ]),
    ...passages.map(passage => ({ passage })),
  ]
}

/** The code says where a function is; declarations, where there are any, say best what it takes. */
export function withDeclaration(coded: Exported, declared: Exported | undefined): Exported {
  if (!declared) return coded
  const names = new Set(declared.methods.map(({ name }) => name))
  const methods = declared.methods.map(method => {
    const inCode = coded.methods.find(({ name }) => name === method.name)
    return inCode ? described(inCode, method) : method
  })
  return {
    ...described(coded, declared),
    ...(coded.kind === 'value' && { file: declared.file, line: declared.line }),
    kind: declared.kind === 'value' ? coded.kind : declared.kind,
    // What the declarations of a class leave out is not meant for its users.
    methods: names.size > 0 ? methods : coded.methods,
  }
}

function described<Item extends Described>(coded: Item, declared: Described): Item {
  const { summary, details } = declared.summary ? declared : coded
  const { signatures } = declared.signatures.length > 0 ? declared : coded
  return { ...coded, signatures, summary, details }
}
