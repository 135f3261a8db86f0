import { recordOf } from '../formats/error-record.ts'
import type { TurnError } from '../formats/turn.ts'
import { logLine } from './inspect.ts'

export function turnError(thrown: unknown): TurnError {
  try {
    if (!(thrown instanceof Error)) return { name: 'Error', message: logLine([thrown]), stack: '' }
    const frames = String(thrown.stack ?? '').match(/(?<=^ +)at .*/gm) ?? []
    return { ...recordOf(thrown), stack: frames.join('\n') }
  } catch {
    return { name: 'Error', message: 'The agent threw a value that cannot be shown.', stack: '' }
  }
}
