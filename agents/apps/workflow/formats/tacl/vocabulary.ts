// The words that TACL knows before it is told anything.
import { type Entity, entityKey } from './entity.ts'

const spellings = {
  be: ['is', 'are'],
  have: ['has'],
  require: ['requires'],
  provide: ['provides', 'produce', 'produces'],
  precede: ['precedes'],
  follow: ['follows'],
  alias: ['aliases'],
  '>': ['is greater than'],
  '<': ['is less than'],
}

/** By each of their spellings. */
export const builtInRelations: ReadonlyMap<string, string> = new Map(
  Object.entries(spellings).flatMap(([relation, others]) =>
    [relation, ...others].map(spelling => [spelling, relation] as const),
  ),
)

export function isRelation(entity: Entity, relation: string): boolean {
  return builtInRelations.get(entityKey(entity)) === relation
}

export const builtInRoles: ReadonlySet<string> = new Set([
  ...['functional architect', 'business architect', 'usability architect', 'technical architect'],
  ...['object modeler', 'hci designer', 'application developer', 'project manager'],
  ...['tse administrator', 'user'],
])

export const builtInTerms: ReadonlySet<string> = new Set([
  ...builtInRoles,
  ...['role', 'process', 'activity', 'application', 'component', 'deliverable', 'skill'],
  ...['issue', 'position', 'argument', 'decision', 'organization', 'group'],
  ...['status', 'complete', 'active', 'wait', 'time'],
])

/** A new value of one of these takes the place of the old. */
export const singleAttributes: ReadonlySet<string> = new Set([
  ...['status', 'priority', 'due', 'room', 'purpose', 'approval'],
])

/** Within braces, `status be ready` gives a value to whatever was just said to have a status. */
export const attributes: ReadonlySet<string> = new Set([
  ...singleAttributes,
  ...['actor', 'role', 'rework', 'executable'],
])

/** The two sides of `attribute be value`. */
export function asValue(entity: Entity): { attribute: Entity; value: Entity } | undefined {
  if (entity.kind !== 'statement' || !isRelation(entity.relation, 'be')) return undefined
  const { subject, object } = entity
  const isReversed = attributes.has(entityKey(object)) && !attributes.has(entityKey(subject))
  return isReversed ? { attribute: object, value: subject } : { attribute: subject, value: object }
}
