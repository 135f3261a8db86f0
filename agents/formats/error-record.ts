// What was thrown, as bounded JSON that can cross a thread, the sandbox's edge or the network.

import { defineHidden, errorNamed } from './error-kinds.ts'
import { shortened } from './shortened.ts'
import { decode, encode } from './state-codec.ts'
import type { Encoded } from './turn.ts'

export interface ErrorRecord {
  name: string
  message: string
  code?: string | number | undefined
  cause?: Reason | undefined
  /** Those of an `AggregateError`. */
  errors?: Reason[] | undefined
}

/** A cause need not be an error. */
export type Reason = ErrorRecord | { value: Encoded }

/** `reasons` counts all the causes and `errors` beneath one error. The rest is cut, with a note. */
export const errorLimits = { reasons: 16, nameChars: 100, reasonChars: 1000 }

const recordKeys = ['name', 'message', 'code', 'cause', 'errors']

/** Takes anything that can be thrown. Only the outermost message is left at its length. */
export function recordOf(thrown: unknown): ErrorRecord {
  const { nameChars, reasonChars } = errorLimits
  let room = errorLimits.reasons

  function record(error: Error, message: string): ErrorRecord {
    const { code, cause, errors } = error as Error & { code?: unknown; errors?: unknown }
    const result: ErrorRecord = { name: shortened(String(error.name), nameChars), message }
    if (typeof code === 'string') result.code = shortened(code, nameChars)
    else if (Number.isFinite(code)) result.code = code as number
    if (cause !== undefined) result.cause = reason(cause)
    if (Array.isArray(errors)) {
      result.errors = []
      for (const inner of errors) {
        const isLast = room <= 0
        result.errors.push(reason(inner))
        if (isLast) break
      }
    }
    return result
  }

  function reason(value: unknown): Reason {
    if (--room < 0) return { value: encode('… more were left out') }
    if (value instanceof Error) return record(value, shortened(String(value.message), reasonChars))
    return { value: encodedOrShown(value) }
  }

  if (!(thrown instanceof Error)) return { name: 'Error', message: String(thrown) }
  return record(thrown, String(thrown.message))
}

/** The error again, to be thrown or handed to an agent. */
export function errorOf(record: ErrorRecord): Error {
  const error = errorNamed(record.name, record.message)
  const { code, ...reasons } = detailsOf(record)
  if (code !== undefined) Object.assign(error, { code })
  for (const [key, value] of Object.entries(reasons)) defineHidden(error, key, value)
  return error
}

/** What an error has beyond its name and message. */
export interface ErrorDetails {
  code?: string | number
  cause?: unknown
  errors?: unknown[]
}

export function detailsOf({ code, cause, errors }: ErrorRecord): ErrorDetails {
  return {
    ...(code !== undefined && { code }),
    ...(cause && { cause: thrownOf(cause) }),
    ...(errors && { errors: errors.map(thrownOf) }),
  }
}

/** Whether a value from the sandbox or another peer is a record within the limits. */
export function isErrorRecord(root: unknown): root is ErrorRecord {
  const { nameChars, reasonChars } = errorLimits
  // Each record that was being written when the room ran out may have two notes of that.
  let room = 3 * (errorLimits.reasons + 1)
  const isText = (text: unknown, chars: number): boolean =>
    typeof text === 'string' && text.length <= chars

  function fits(node: unknown, chars: number): boolean {
    if (--room < 0 || typeof node !== 'object' || node === null) return false
    const { value, name, message, code, cause, errors } = node as Record<string, unknown>
    if (node !== root && 'value' in node)
      return isText(value, chars) && Object.keys(node).length === 1
    return (
      (node === root || Object.keys(node).every(key => recordKeys.includes(key))) &&
      isText(name, node === root ? chars : nameChars) &&
      isText(message, chars) &&
      (code === undefined || typeof code === 'number' || isText(code, nameChars)) &&
      (cause === undefined || fits(cause, reasonChars)) &&
      (errors === undefined || (Array.isArray(errors) && errors.every(it => fits(it, reasonChars))))
    )
  }

  return fits(root, Number.POSITIVE_INFINITY)
}

function thrownOf(reason: Reason): unknown {
  if (!('value' in reason)) return errorOf(reason)
  try {
    return decode(reason.value)
  } catch {
    // It was cut, or another peer wrote it. That must not hide the error itself.
    return reason.value
  }
}

/** Its first line, such as `Error [ENOENT]: There is no such file.` */
export function headlineOf({ name, code, message }: ErrorRecord): string {
  return `${name}${code === undefined ? '' : ` [${code}]`}: ${message}`
}

/** A line for each cause, and for each error of an `AggregateError`. */
export function reasonLines({ cause, errors = [] }: ErrorRecord): string[] {
  const lines = (label: string, reason: Reason): string[] =>
    'value' in reason
      ? [`  ${label} ${reason.value}`]
      : [`  ${label} ${headlineOf(reason)}`, ...reasonLines(reason).map(line => `  ${line}`)]
  return [
    ...errors.flatMap((error, index) => lines(`${index + 1}.`, error)),
    ...(cause ? lines('Caused by', cause) : []),
  ]
}

function encodedOrShown(value: unknown): Encoded {
  const { reasonChars } = errorLimits
  try {
    return shortened(encode(value, 'cause'), reasonChars)
  } catch (error) {
    return encode(shortened(`… left out, since ${(error as Error).message}`, reasonChars / 8))
  }
}
