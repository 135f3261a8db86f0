// The values that a task's attributes may take.
import type { TaskDefinition } from './definition.ts'
import { entityKey, type Term } from './entity.ts'
import { TaclError } from './error.ts'
import { readUtc } from './stamp.ts'
import { writeEntity } from './writer.ts'

const priorities = ['urgent', 'high', 'normal', 'low', 'lowest']
export const normalPriority = 3

const unitsMs = {
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
  day: 86_400_000,
  week: 604_800_000,
}

export function readPriority(value: Term): number {
  const key = entityKey(value)
  const priority = /^[1-5]$/.test(key) ? Number(key) : priorities.indexOf(key) + 1
  if (priority > 0) return priority
  throw misfit(value, `a priority. Write ${priorities.join(', ')}, or 1 to 5`)
}

export function readApproval(value: Term): 'any' | 'all' {
  const key = entityKey(value)
  if (['any', 'one'].includes(key)) return 'any'
  if (['all', 'every'].includes(key)) return 'all'
  throw misfit(value, 'a kind of approval. Write any or all')
}

export function readDue(value: Term): NonNullable<TaskDefinition['due']> {
  const atMs = readUtc(value.text, '23:59:59')
  if (atMs !== undefined) return { atMs }
  // Three decimals could be a thousands group.
  const [, count, unit] = /^(\d{1,6}(?:\.\d\d?)?) ?([a-z]+)$/.exec(entityKey(value)) ?? []
  const [, unitMs] =
    Object.entries(unitsMs).find(([name]) =>
      [name, `${name}s`, name[0], name.slice(0, 3)].includes(unit),
    ) ?? []
  if (unitMs) return { afterMs: Math.round(Number(count) * unitMs) }
  throw misfit(value, 'a due time. Write a span such as "2 days", or a date such as 2030-01-31')
}

export function writeDue(due: NonNullable<TaskDefinition['due']>): string {
  if ('atMs' in due) return new Date(due.atMs).toISOString()
  const [unit, unitMs] = Object.entries(unitsMs).findLast(([, ms]) => due.afterMs % ms === 0) ?? [
    'second',
    unitsMs.second,
  ]
  return `${due.afterMs / unitMs} ${unit}${due.afterMs === unitMs ? '' : 's'}`
}

function misfit(value: Term, wanted: string): TaclError {
  return new TaclError(`${writeEntity(value)} is not ${wanted}.`, value.at)
}
