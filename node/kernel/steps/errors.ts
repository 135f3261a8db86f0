import type { TurnError } from '../../../agents/formats/turn.ts'

/** An end of a step that its own code has not thrown. */
export function stepError(code: string, message: string): TurnError {
  return { name: 'StepError', message, code, stack: '' }
}

export function interruption(exportName: string, peer: string, why: string): TurnError {
  const message = `The step ${exportName} was interrupted at ${peer}, and may have made changes: ${why}. Give it \`retries\` if it is safe to run again.`
  return stepError('interrupted', message)
}
