import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { inexactNumberIn } from '../../../agents/formats/exact-numbers.ts'
import { AreError, messageOf } from '../../errors.ts'
import { apiLimits, MiB } from '../../limits.ts'

export const limitedBody: MiddlewareHandler = bodyLimit({
  maxSize: apiLimits.requestBytes,
  onError() {
    throw new AreError('invalid', `The request is over ${apiLimits.requestBytes / MiB} MiB.`)
  },
})

/** An operation's input, whose values may go to an agent. */
export function parseInput(text: string): unknown {
  const input = parseBody(text)
  const inexact = inexactNumberIn(text)
  if (inexact) throw new AreError('invalid', inexact)
  return input
}

export function parseBody(text: string): unknown {
  try {
    return text === '' ? {} : JSON.parse(text)
  } catch (error) {
    throw new AreError('invalid', `The request's body is not JSON: ${messageOf(error)}.`)
  }
}
