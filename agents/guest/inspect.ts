// Values as text for logs and error messages, in the manner of Node's console.
import { headlineOf, reasonLines, recordOf } from '../formats/error-record.ts'

const maxDepth = 4
const maxItems = 100

export function logLine(values: unknown[]): string {
  return values.map(value => (typeof value === 'string' ? value : inspect(value))).join(' ')
}

export function inspect(value: unknown, parents: object[] = []): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value === 'function') return `[Function ${value.name || '(anonymous)'}]`
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date'
  if (value instanceof RegExp) return String(value)
  if (value instanceof Error) {
    const record = recordOf(value)
    return [headlineOf(record), ...reasonLines(record)].join('\n')
  }
  if (parents.includes(value)) return '[Circular]'

  const className: string = Object.getPrototypeOf(value)?.constructor?.name || 'Object'
  if (parents.length > maxDepth) return `[${className}]`
  const show = (inner: unknown): string => inspect(inner, [...parents, value])
  if (Array.isArray(value)) return `[${list(value, value.length, show)}]`
  if (value instanceof Uint8Array) return `Uint8Array [${list(value, value.length, show)}]`
  if (value instanceof Set) return `Set {${list(value, value.size, show)}}`
  if (value instanceof Map) {
    return `Map {${list(value, value.size, ([key, item]) => `${show(key)} => ${show(item)}`)}}`
  }
  const prefix = className === 'Object' ? '' : `${className} `
  if ('toJSON' in value && typeof value.toJSON === 'function') return prefix + show(value.toJSON())
  const fields = Object.entries(value)
  const label = (key: string): string => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : show(key))
  return `${prefix}{${list(fields, fields.length, ([key, item]) => `${label(key)}: ${show(item)}`)}}`
}

function list<Item>(items: Iterable<Item>, count: number, show: (item: Item) => string): string {
  const parts: string[] = []
  for (const item of items) {
    if (parts.length === maxItems) break
    parts.push(show(item))
  }
  if (count > maxItems) parts.push(`… ${count - maxItems} more`)
  return count === 0 ? '' : ` ${parts.join(', ')} `
}
