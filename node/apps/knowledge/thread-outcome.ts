import { AreError, type ErrorCode, hasCode, messageOf } from '../../errors.ts'

/** How work on another thread ended. An error's class does not cross threads. */
export type Outcome<T> = { result: T } | { error: { code: ErrorCode; message: string } }

export async function outcomeOf<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return { result: await work() }
  } catch (error) {
    if (error instanceof AreError) return { error: { code: error.code, message: error.message } }
    if (hasCode(error, 'ENOSPC'))
      return { error: { code: 'disk', message: 'The disk is full. Nothing was loaded.' } }
    return { error: { code: 'internal', message: messageOf(error) } }
  }
}

export function resultOf<T>(outcome: Outcome<T>): T {
  if ('error' in outcome) throw new AreError(outcome.error.code, outcome.error.message)
  return outcome.result
}
