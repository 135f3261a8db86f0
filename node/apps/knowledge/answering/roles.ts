import type { End, Pair } from '../graph/graph.ts'
import type { Term } from '../graph/terms.ts'
import type { Statements } from './stated.ts'

/** A property, or with a `^` before it the same property read from object to subject. */
export type Role = string

export const isInverse = (role: Role): boolean => role.startsWith('^')
export const inverseOf = (role: Role): Role => (isInverse(role) ? role.slice(1) : `^${role}`)
export const propertyOf = (role: Role): Term => (isInverse(role) ? role.slice(1) : role)

/** The same direction as `role` has, on another property's role. */
export const directedAs = (role: Role, other: Role): Role =>
  isInverse(role) ? inverseOf(other) : other

export function statedPairs(
  stated: Statements,
  subject: End,
  role: Role,
  object: End,
): Iterable<Pair> {
  if (!isInverse(role)) return stated.pairs(subject, role, object)
  return swapped(stated.pairs(object, propertyOf(role), subject))
}

export function statedCount(stated: Statements, subject: End, role: Role, object: End): number {
  if (!isInverse(role)) return stated.count(subject, role, object)
  return stated.count(object, propertyOf(role), subject)
}

export function* swapped<Item extends Pair | undefined>(pairs: Iterable<Item>): Generator<Item> {
  for (const pair of pairs) yield (pair && [pair[1], pair[0]]) as Item
}
