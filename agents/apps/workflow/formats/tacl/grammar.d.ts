// The build writes grammar.js from grammar.peggy.
import type { Entity } from './entity.ts'
import type { Place } from './error.ts'

export interface GrammarOptions {
  maxDepth: number
  maxNameChars: number
  isBuiltIn(relation: Entity): boolean
  /** Makes what the parser throws. */
  mistake(reason: string, at: Place): Error
}

export function parse(text: string, options: GrammarOptions): Entity[]
