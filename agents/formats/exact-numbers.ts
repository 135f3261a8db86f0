import { shortened } from './shortened.ts'

// JSON parsers round a number that JavaScript cannot hold, and an id then names another thing.

const number = /^[+-]?(?:\.?\d|Infinity$|NaN$)/
const whole = /^(\d+|0x[\da-f]+)(?:\.0*)?$/i

/** Says which number of a valid JSON or JSON5 text would not reach an agent as it was written. */
export function inexactNumberIn(text: string): string | undefined {
  const tokens = /["']|\/\/.*|\/\*[\s\S]*?\*\/|([\p{ID_Continue}$.+-]+)(\s*:)?/gu
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [first, word, colon] = token
    if (first === '"' || first === "'") tokens.lastIndex = endOfString(text, token.index)
    const fault = word && !colon && number.test(word) && faultOf(word)
    if (fault) {
      const shown = shortened(word, 40)
      return `The number ${shown} ${fault}. Put it in quotes, to send it as text.`
    }
  }
  return undefined
}

function endOfString(text: string, start: number): number {
  const stops = /\\[\s\S]|["']/g
  stops.lastIndex = start + 1
  for (let stop = stops.exec(text); stop; stop = stops.exec(text)) {
    if (stop[0] === text[start]) return stops.lastIndex
  }
  return text.length
}

/** A fraction is taken to the nearest number, as everywhere: 0.1 itself has no exact one. */
function faultOf(word: string): string | undefined {
  const unsigned = word.replace(/^[+-]/, '')
  const value = Number(unsigned)
  if (!Number.isFinite(value)) return 'is not one that JSON can carry'
  if (value === 0) return /^[\d.]*[1-9]/.test(unsigned) ? 'would become 0' : undefined
  const digits = value > Number.MAX_SAFE_INTEGER && whole.exec(unsigned)?.[1]
  // JSON.stringify pads a large number's shortest spelling with zeros.
  if (!digits || digits === String(value) || BigInt(digits) === BigInt(value)) return undefined
  return `would become ${word.startsWith('-') ? '-' : ''}${value}`
}
