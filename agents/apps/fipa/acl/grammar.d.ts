// The build writes grammar.js from grammar.peggy.

export interface Expression {
  kind: 'word' | 'string' | 'list'
  /** A string's value, or the source of anything else. */
  text: string
  items?: Expression[]
  offset: number
}

export interface GrammarOptions {
  isKqml: boolean
  maxDepth: number
  /** How many characters from `offset` on make exactly that many bytes, if any number does. */
  charsIn(bytes: number, offset: number): number | undefined
}

declare class GrammarError extends Error {
  location: { start: { offset: number } }
}

export { GrammarError as SyntaxError }

export function parse(text: string, options: GrammarOptions): Expression
