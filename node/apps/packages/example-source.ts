// Splits an example in JavaScript into its arguments and its result. Nothing is evaluated here.
import { createRequire } from 'node:module'
import type * as Babel from '@babel/parser'
import type { Source } from '../../../agents/apps/packages/formats/example.ts'

const arrow = '=>'
/** Each is tried with a parse of the whole text. */
const mostArrows = 64

/** Callbacks have arrows too, but a result is no function: the last that leaves two halves is it. */
export function sourceIn(text: string): Source | undefined {
  const arrows = [...text.matchAll(/=>/g)].map(({ index }) => index)
  for (const at of arrows.reverse().slice(0, mostArrows)) {
    const [result, ...more] = expressionsIn(text.slice(at + arrow.length)) ?? []
    const args = result !== undefined && more.length === 0 && expressionsIn(text.slice(0, at))
    if (args) return { args, result }
  }
  return undefined
}

function expressionsIn(list: string): string[] | undefined {
  // Most commands and most examples never need the parser, which is slow to load.
  const { parseExpression }: typeof Babel = createRequire(import.meta.url)('@babel/parser')
  const text = `[${list}\n]`
  try {
    const node = parseExpression(text, {
      sourceType: 'module',
      createParenthesizedExpressions: true,
    })
    if (node.type !== 'ArrayExpression') return undefined
    const items = node.elements.flatMap(it => (it && it.type !== 'SpreadElement' ? it : []))
    if (items.length < node.elements.length) return undefined
    return items.map(({ start, end }) => text.slice(start ?? 0, end ?? 0))
  } catch {
    return undefined
  }
}
