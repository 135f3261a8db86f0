import { type Entity, entityKey } from './entity.ts'
import { TaclError } from './error.ts'
import { taclLimits } from './limits.ts'
import { isRelation } from './vocabulary.ts'

/** `7 be time` counts messages, and `2030-01-02T03:04:05Z be time` reads a clock. */
export type Stamp = { count: number } | { utcMs: number }

const isoTime =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|GMT|[+-]\d\d:\d\d)?)?$/i

/** An ISO 8601 time, which is UTC unless it says otherwise. A date alone gets `timeOfDay`. */
export function readUtc(text: string, timeOfDay = '00:00'): number | undefined {
  const [, day, time = timeOfDay, zone = ''] = isoTime.exec(text.trim()) ?? []
  // Date takes February 30 for a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return undefined
  const timeMs = Date.parse(`${day}T${time}${/^[+-]/.test(zone) ? zone : 'Z'}`)
  return Number.isNaN(timeMs) ? undefined : timeMs
}

export function stampIn(entity: Entity): Stamp | undefined {
  if (entity.kind !== 'statement' || entity.subject.kind !== 'term') return undefined
  if (!isRelation(entity.relation, 'be') || entityKey(entity.object) !== 'time') return undefined
  const { text } = entity.subject
  if (!/^\d/.test(text)) return undefined
  if (/^\d{1,15}$/.test(text)) return { count: Number(text) }
  const utcMs = readUtc(text)
  if (utcMs !== undefined) return { utcMs }
  const reason = `${text} is not a time. Write a whole number, or a time such as 2030-01-02T03:04:05Z.`
  throw new TaclError(reason, entity.at)
}

/** Whether what has just arrived is surely older than what is held. A count and a time never are. */
export function isOutdated(arrived: Stamp, held: Stamp): boolean {
  if ('count' in arrived) return 'count' in held && arrived.count < held.count
  return 'utcMs' in held && arrived.utcMs < held.utcMs - taclLimits.tolerableMs
}

/** The time of the answer to a message with this stamp. */
export function answeringTime(stamp: Stamp, nowMs: number): string {
  return 'count' in stamp ? String(stamp.count + 1) : new Date(nowMs).toISOString()
}
