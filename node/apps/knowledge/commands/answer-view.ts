import type { AnswerBundle } from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { shortened } from '../../../../agents/formats/shortened.ts'
import { safe, table } from '../../../doors/cli/terminal.ts'

type Heading = Pick<AnswerBundle, 'variables' | 'prefixes'>

const literalChars = 100
/** Literals that Turtle writes without quotes. */
const bareValues = {
  integer: /^[+-]?\d+$/,
  decimal: /^[+-]?\d*\.\d+$/,
  boolean: /^(true|false)$/,
}

/** A pipe gets whole terms. A terminal gets them as Turtle abbreviates them. */
export function showAnswers(heading: Heading, answers: AnswerBundle['answers']): void {
  const { variables, prefixes = {} } = heading
  if (variables.length === 0) return
  const titles = variables.map(variable => safe(`?${variable}`))
  const rows = answers.map(answer =>
    variables.map(variable => (Object.hasOwn(answer, variable) ? String(answer[variable]) : '')),
  )
  if (process.stdout.isTTY) {
    const longestFirst = Object.entries(prefixes).sort(([, a], [, b]) => b.length - a.length)
    // A table cuts its last column short, and the end of an IRI is what tells it apart.
    const cells = rows.map(row => [...row.map(term => abbreviated(term, longestFirst)), ''])
    table([...titles, ''], cells)
  } else table(titles, rows)
}

function abbreviated(term: string, prefixes: [prefix: string, iri: string][]): string {
  for (const [type, form] of Object.entries(bareValues)) {
    const ending = `"^^<http://www.w3.org/2001/XMLSchema#${type}>`
    const value = term.slice(1, -ending.length)
    if (term.endsWith(ending) && form.test(value)) return value
  }
  const short = term.replace(/<([^<>"]*)>$/, (whole, iri: string) => {
    const [prefix, start = ''] = prefixes.find(([, start]) => iri.startsWith(start)) ?? []
    const rest = iri.slice(start.length)
    return prefix !== undefined && /^[\p{L}\p{N}_-]*$/u.test(rest) ? `${prefix}:${rest}` : whole
  })
  return short.startsWith('"') ? shortened(short, literalChars) : short
}
