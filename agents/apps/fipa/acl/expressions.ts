import { Mistake } from './error.ts'
import { type Expression, SyntaxError as GrammarError, parse } from './grammar.js'
import { aclLimits } from './limits.ts'
import type { Charset } from './message.ts'

export type { Expression }
export type Dialect = 'fipa' | 'kqml'

export function expressionIn(text: string, dialect: Dialect, charset?: Charset): Expression {
  const charsIn = (bytes: number, start: number): number | undefined => {
    let end = start
    let counted = 0
    for (; counted < bytes && end < text.length; end++) {
      counted += charset === 'iso-8859-1' ? 1 : utf8BytesOf(text.charCodeAt(end))
    }
    return counted === bytes ? end - start : undefined
  }
  try {
    return parse(text, { isKqml: dialect === 'kqml', maxDepth: aclLimits.depth, charsIn })
  } catch (error) {
    if (!(error instanceof GrammarError)) throw error
    throw new Mistake(error.message.replace(/\.?$/, '.'), error.location.start.offset)
  }
}

export function utf8Length(text: string): number {
  let bytes = 0
  for (let at = 0; at < text.length; at++) bytes += utf8BytesOf(text.charCodeAt(at))
  return bytes
}

/** Each half of a surrogate pair counts for two of its four bytes. */
function utf8BytesOf(unit: number): number {
  if (unit < 0x80) return 1
  return unit < 0x800 || (unit >= 0xd800 && unit <= 0xdfff) ? 2 : 3
}
