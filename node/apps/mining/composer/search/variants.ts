// Inputs like the examples', on which programs that agree so far may part.
import type { Example } from '../../../../../agents/apps/packages/formats/example.ts'

const mostVariants = 24
const variedExamples = 2

/** Lists of arguments, the most ordinary first. */
export function variantsOf(examples: Example[]): unknown[][] {
  const rows = examples
    .slice(0, variedExamples)
    .flatMap(({ args }) => args.map((arg, at) => changesOf(arg).map(it => args.with(at, it))))
  const longest = Math.max(...rows.map(row => row.length))
  const inTurns = Array.from({ length: longest }, (_, at) =>
    rows.flatMap(row => row.slice(at, at + 1)),
  )
  const byText = new Map(inTurns.flat().map(args => [JSON.stringify(args), args]))
  for (const { args } of examples) byText.delete(JSON.stringify(args))
  return [...byText.values()].slice(0, mostVariants)
}

function changesOf(value: unknown): unknown[] {
  if (typeof value === 'string') return changesOfText(value)
  if (typeof value === 'number') return [value + 1, value * 37, value + 0.5, -value, 0]
  if (typeof value === 'boolean') return [!value]
  if (typeof value !== 'object' || value === null) return []
  if (Array.isArray(value)) {
    const changed = changesOf(value[0]).slice(0, 5)
    const others = [[...value, ...value.slice(0, 1)], value.toReversed(), value.slice(1)]
    return [...changed.map(item => [...value, item]), ...others, []]
  }
  const changed = Object.entries(value)
    .slice(0, 3)
    .flatMap(([key, field]) =>
      changesOf(field)
        .slice(0, 3)
        .map(it => ({ ...value, [key]: it })),
    )
  const isNested = Object.values(value).some(field => typeof field === 'object' && field !== null)
  const deeper = isNested ? [{ ...value, extra: value }] : []
  return [...deeper, ...changed, { ...value, extra: [1, 2] }, { ...value, extra: null }]
}

function changesOfText(text: string): string[] {
  // The last word is more often content, and the first more often syntax.
  const word = [...text.matchAll(/(?<![<&/\p{L}])\p{L}{2,}/gu)].at(-1)
  const withWord = (change: (old: string) => string): string =>
    word
      ? text.slice(0, word.index) + change(word[0]) + text.slice(word.index + word[0].length)
      : text
  return [
    text.replace(/\d+/, digits => `${Number(digits) * 7 + 3}`),
    withWord(old => `${old} & more`),
    withWord(old => `${old}'s 2nd`),
    withWord(old => `${old} Größe café`),
    withWord(old => `${old}HTMLPage`),
    withWord(old => old.toUpperCase()),
    text.replace(/\d+/, '$&.5'),
    withWord(old => `${old}_v1.2!`),
    ` ${text} `,
    '',
  ]
}
