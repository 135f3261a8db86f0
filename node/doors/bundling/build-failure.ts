import { isBuiltin } from 'node:module'
import { dirname, isAbsolute, join } from 'node:path'
import type { Message } from 'esbuild'
import { AreError } from '../../errors.ts'

/** esbuild's first error, placed as `file:line:column` from where the user named the agent's file. */
export function explainFailure(errors: Message[], agentFile: string): AreError {
  const [{ text, location }] = errors as [Message]
  const place = location
    ? `${join(dirname(agentFile), location.file)}:${location.line}:${columnOf(location)}: `
    : ''
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : ''
  return new AreError('invalid', `${place}${reword(text)}${more}`)
}

/** esbuild counts bytes from 0, and editors count characters from 1. */
function columnOf({ lineText, column }: { lineText: string; column: number }): number {
  return (
    Buffer.from(lineText)
      .subarray(0, column)
      .toString()
      .replace(/^\uFEFF/, '').length + 1
  )
}

function reword(text: string): string {
  if (text.startsWith('Top-level await')) {
    return 'An agent cannot await at the top level. Await in start() or another method.'
  }
  const specifier = /^Could not resolve "(.*)"$/.exec(text)?.[1]
  if (specifier === undefined) return text
  if (isBuiltin(specifier)) {
    return (
      `"${specifier}" is part of Node, and agents run in a sandbox without it. ` +
      "Reach files and other data through host services, such as host.files in a step, or this.use('resources') in a class."
    )
  }
  if (specifier.startsWith('.') || isAbsolute(specifier)) return `There is no file "${specifier}".`
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
  return `Cannot find "${specifier}". Run \`npm install ${name}\` in the agent's folder.`
}
