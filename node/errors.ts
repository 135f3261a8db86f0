import { type ErrorRecord, recordOf } from '../agents/formats/error-record.ts'

export const errorCodes = [
  /** The request itself is wrong. */
  'invalid',
  'not-found',
  'forbidden',
  /** The request is fine, but not while things stand as they do. */
  'conflict',
  'unreachable',
  'timeout',
  'disk',
  'internal',
] as const

export type ErrorCode = (typeof errorCodes)[number]

/** A failure with a message written for the user: what happened, to what, and what to do next. */
export class AreError extends Error {
  override readonly name = 'AreError'

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code
}

/** What an agent is told of a service's failure. A refusal of the peer's own is a `ServiceError`. */
export function serviceErrorOf(error: unknown): ErrorRecord {
  const record = recordOf(error)
  return error instanceof AreError ? { ...record, name: 'ServiceError' } : record
}
