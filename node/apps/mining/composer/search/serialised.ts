import { type Call, derivationsIn } from './derivation.ts'

const serialising = new Set(['json', 'indentedJson'])

/**
 * Whether the call is made on JSON that was written unasked and then edited as text. Such an edit
 * cannot tell keys from values or from syntax, so what is read back fits only by accident.
 */
export function takesEditedJson(call: Call): boolean {
  let [given] = derivationsIn(call)
  for (let edits = 0; given?.value.sorts[0] === 'text'; edits++) {
    if (typeof given.origin === 'number') return false
    const { callee, strengths } = given.origin.tool
    if (callee.kind === 'basic' && serialising.has(callee.name))
      return edits > 0 && strengths.size === 0
    given = derivationsIn(given.origin)[0]
  }
  return false
}
