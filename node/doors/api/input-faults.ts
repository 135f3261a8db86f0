// What is wrong with an input, in words for the person who gave it.
import type { z } from 'zod'
import { AreError } from '../../errors.ts'

const kinds: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
}

const units: Record<string, string> = { string: 'character', array: 'item' }

export function checkedInput<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: demandOf })
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path, message }) => {
    const field = path.map(key => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    // A schema's own message may be a whole sentence.
    const joint = /^[a-z]/.test(message) ? ' ' : ': '
    const fault = path.length > 0 ? field.join('').replace(/^\./, '') + joint + message : message
    return fault.replace(/\.$/, '')
  })
  throw new AreError('invalid', `Wrong input for ${name}: ${faults.join('; ')}.`)
}

/** Zod asks this only where the schema has no message of its own. */
function demandOf(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing'
      return `must be ${kinds[issue.expected] ?? issue.expected}`
    case 'too_big':
      return boundOf(issue.inclusive === false ? 'under' : 'at most', issue.maximum, issue.origin)
    case 'too_small':
      if (issue.minimum === 1 && issue.origin in units) return 'must not be empty'
      return boundOf(issue.inclusive === false ? 'over' : 'at least', issue.minimum, issue.origin)
    case 'invalid_value':
      return `must be ${issue.values.map(value => JSON.stringify(value)).join(' or ')}`
    case 'invalid_format':
      return issue.format === 'regex'
        ? `must match ${issue.pattern}`
        : `must be valid ${issue.format}`
    case 'unrecognized_keys':
      return `takes no ${issue.keys.join(' or ')}`
    case 'invalid_union':
      return 'has none of the forms that it may have'
    default:
      return undefined
  }
}

function boundOf(relation: string, bound: number | bigint, origin: string): string {
  const amount = `${relation} ${bound.toLocaleString('en')}`
  const unit = units[origin]
  return unit ? `must have ${amount} ${unit}${bound === 1 ? '' : 's'}` : `must be ${amount}`
}
