// What passes between a `Thread` and its worker.
import { type ErrorRecord, errorOf, recordOf } from '../../../agents/formats/error-record.ts'
import { AreError, type ErrorCode } from '../../errors.ts'

/** Each kind of worker states its own. A notice is a message that gets no reply. */
export interface Protocol {
  request: unknown
  result: unknown
  toWorker?: unknown
  fromWorker?: unknown
}

export type ToWorker<P extends Protocol> =
  { id: number; request: P['request'] } | { notice: P['toWorker'] }

export type FromWorker<P extends Protocol> =
  | { id: number; result: P['result'] }
  | { id: number; error: PackedError }
  | { notice: P['fromWorker'] }
  | { threadId: string | undefined }

/** Structured cloning would drop an error's `code`, and any name but the built-in ones. */
export type PackedError = ErrorRecord & { stack: string | undefined }

export function packError(error: unknown): PackedError {
  return { ...recordOf(error), stack: error instanceof Error ? error.stack : undefined }
}

export function unpackError({ stack, ...record }: PackedError): Error {
  const { name, code, message } = record
  const error = name === 'AreError' ? new AreError(code as ErrorCode, message) : errorOf(record)
  error.stack = stack
  return error
}
