import { resolve } from 'node:path'
import { InvalidArgumentError } from 'commander'
import JSON5 from 'json5'
import { inexactNumberIn } from '../../../agents/formats/exact-numbers.ts'
import { messageOf } from '../../errors.ts'

/** Wrapped, because commander takes a parsed `null` for a missing value. */
export function json(text: string): { value: unknown } {
  const value = parsed(text)
  const inexact = inexactNumberIn(text)
  if (inexact) throw new InvalidArgumentError(inexact)
  return { value }
}

function parsed(text: string): unknown {
  try {
    return JSON5.parse(text)
  } catch (error) {
    const fault = messageOf(error).replace('JSON5: ', '')
    throw new InvalidArgumentError(
      `It is not JSON (${fault}). Text needs quotes inside the shell's, as in '"hello"'.`,
    )
  }
}

/** Returns milliseconds. */
export function seconds(text: string): number {
  const value = Number(text)
  if (Number.isFinite(value) && value > 0) return value * 1000
  throw new InvalidArgumentError('Give a number of seconds above 0, such as 30 or 0.5.')
}

export function wholeNumber(least: number): (text: string) => number {
  return text => {
    if (/^\d{1,15}$/.test(text.trim()) && Number(text) >= least) return Number(text)
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`)
  }
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text]
}

export function absolute(paths: string[] = []): string[] {
  return paths.map(path => resolve(path))
}
