// Every exported `…Limits` object: its values as the code computes them, and its doc comments.
import { pathToFileURL } from 'node:url'
import type { Node, ObjectExpression } from '@babel/types'
import { groupBy } from '../../node/group-by.ts'
import { day, hour, KiB, MiB, minute, second } from '../../node/limits.ts'
import { code, table } from './markdown.ts'
import { sourcesWith } from './syntax.ts'

export async function limitsPage(): Promise<string[]> {
  const sections: { area: string; blocks: string[] }[] = []
  for (const { path, program } of sourcesWith(/^export const \w+Limits = \{/m)) {
    const exported = await import(pathToFileURL(path).href)
    const area = /\/apps\/(\w+)\//.exec(path)?.[1] ?? 'core'
    for (const statement of program.body) {
      const [name, object] = limitsIn(statement) ?? []
      if (!name || !object) continue
      const rows = table(['Limit', 'Value', 'Meaning'], rowsOf(object, exported[name]))
      sections.push({ area, blocks: [`### ${name}`, commentOf(statement), rows].filter(Boolean) })
    }
  }
  return [...groupBy(sections, ({ area }) => area)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([area, its]) => [
      `## ${area.replace(/./, first => first.toUpperCase())}`,
      ...its.flatMap(({ blocks }) => blocks),
    ])
}

function limitsIn(statement: Node): [name: string, object: ObjectExpression] | undefined {
  if (statement.type !== 'ExportNamedDeclaration') return undefined
  if (statement.declaration?.type !== 'VariableDeclaration') return undefined
  const [{ id, init }] = statement.declaration.declarations
  const object = init?.type === 'TSAsExpression' ? init.expression : init
  if (id.type !== 'Identifier' || !id.name.endsWith('Limits')) return undefined
  return object?.type === 'ObjectExpression' ? [id.name, object] : undefined
}

function rowsOf(object: ObjectExpression, values: Record<string, unknown>): string[][] {
  return object.properties.flatMap(property => {
    if (property.type !== 'ObjectProperty' || property.key.type !== 'Identifier') return []
    const { name } = property.key
    // What a call computes, such as a count of threads, can differ from machine to machine.
    const value = property.value.type === 'CallExpression' ? 'varies' : shown(values[name], name)
    return [[code(name), value, commentOf(property)]]
  })
}

function commentOf({ leadingComments }: Node): string {
  const text = leadingComments?.findLast(({ value }) => value.startsWith('*'))?.value ?? ''
  return text
    .replace(/^\*|\n *\*?/g, ' ')
    .replace(/ +/g, ' ')
    .trim()
}

/** The largest first. */
const units: [name: RegExp, sizes: Record<string, number>][] = [
  [/Ms($|[ A-Z])/, { d: day, h: hour, min: minute, s: second, ms: 1 }],
  [/[bB]ytes($| )/, { GiB: 1024 * MiB, MiB, KiB, B: 1 }],
  [/MiB($| )/, { MiB: 1 }],
]

/** A field without a unit in its own name has that of the limit. */
function shown(value: unknown, name: string): string {
  if (Array.isArray(value)) return value.map(item => shown(item, name)).join(', ')
  if (typeof value === 'object' && value !== null) {
    const fields = Object.entries(value)
    return fields.map(([key, field]) => `${key} ${shown(field, `${key} ${name}`)}`).join(', ')
  }
  if (typeof value !== 'number') return String(value)
  if (value === Infinity) return 'none'
  const sizes = name.includes('PerMs') ? {} : units.find(([unit]) => unit.test(name))?.[1]
  const [unit, size] = Object.entries(sizes ?? {}).find(([, size]) => value % size === 0) ?? ['', 1]
  return `${(value / size).toLocaleString('en-US')} ${unit}`.trim()
}
