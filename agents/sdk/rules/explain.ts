import type { Conclusion, Fact } from './rule.ts'

/** A conclusion as a line for people. */
export function explain({ fact, rule, because }: Conclusion): string {
  const reasons = because.length > 0 ? `, because ${because.map(spelled).join(' and ')}` : ''
  return `${spelled(fact)} by ${rule}${reasons}`
}

function spelled(fact: Fact): string {
  return `(${fact.map(String).join(' ')})`
}
