// What was thrown, as bounded JSON that can cross a thread, the sandbox's edge or the network.
import { defineHidden, errorNamed } from './error-kinds.ts'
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

/** `reasons` counts all the causes and `errors` beneath one error. */
export const errorLimits = { reasons: 16, nameChars: 100, reasonChars: 1000 }

/** Takes anything that can be thrown. Only the outermost message is left at its length. */
export function recordOf(thrown: unknown): ErrorRecord {
  const { nameChars, reasonChars } = errorLimits
  let room = errorLimits.reasons

  function record(error: Error, message: string): ErrorRecord {
    const { code, cause, errors } = error as Error & { code?: unknown; errors?: unknown }
    const result: ErrorRecord = { name: cut(String(error.name), nameChars), message }
    if (typeof code === 'string') result.code = cut(code, nameChars)
    else if (Number.isFinite(code)) result.code = code as number
    if (cause !== undefined) result.cause = reason(cause)
    if (Array.isArray(errors)) {
      result.errors = []
      for (let index = 0; index < errors.length && room >= 0; index++) {
        result.errors.push(reason(errors[index]))
      }
    }
    return result
  }

  function reason(value: unknown): Reason {
    if (--room < 0) return { value: encode('… more were left out') }
    if (value instanceof Error) return record(value, cut(String(value.message), reasonChars))
    return { value: encodedOrShown(value) }
  }

  if (!(thrown instanceof Error)) return { name: 'Error', message: String(thrown) }
  return record(thrown, String(thrown.message))
}

/** The error again, to be thrown or handed to an agent. */
export function errorOf({ name, message, code, cause, errors }: ErrorRecord): Error {
  const error = errorNamed(name, message)
  if (code !== undefined) Object.assign(error, { code })
  if (cause) defineHidden(error, 'cause', thrownOf(cause))
  if (errors) defineHidden(error, 'errors', errors.map(thrownOf))
  return error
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
    return cut(encode(value, 'cause'), reasonChars)
  } catch (error) {
    return encode(cut(`… left out, since ${(error as Error).message}`, reasonChars / 8))
  }
}

function cut(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars - 1)}…` : text
}
