import { type Entity, entityKey } from './entity.ts'
import { TaclError } from './error.ts'
import { parse } from './grammar.js'
import { taclLimits } from './limits.ts'
import { builtInRelations } from './vocabulary.ts'

/** The sentences of a message or a file, each with its place and its mark. */
export function readTacl(text: string): Entity[] {
  if (text.length > taclLimits.textChars) {
    throw new TaclError(`A TACL text may have ${taclLimits.textChars} characters. Split this one.`)
  }
  // Lines and columns are counted as an editor shows them.
  return parse(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), {
    maxDepth: taclLimits.depth,
    maxNameChars: taclLimits.nameChars,
    isBuiltIn: relation => builtInRelations.has(entityKey(relation)),
    mistake: (reason, at) => new TaclError(reason, at),
  })
}
