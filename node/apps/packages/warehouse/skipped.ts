import { AreError, hasCode, messageOf } from '../../../errors.ts'

/** What could not be added, and why. */
export interface Skipped {
  path: string
  reason: string
}

export function reasonOf(error: unknown): string {
  if (error instanceof AreError) return error.message
  if (hasCode(error, 'ELOOP')) return 'It is a link that leads back to itself. Mend or delete it.'
  return `It cannot be read (${messageOf(error)}). Check the path and its permissions.`
}
