import {
  exampleLimits,
  parseExample,
  type SearchExample,
} from '../../../agents/apps/packages/formats/example.ts'
import {
  type Pattern,
  predicateBody,
  type Question,
  searchLimits,
} from '../../../agents/apps/packages/formats/search.ts'
import { shortened } from '../../../agents/formats/shortened.ts'
import { AreError, messageOf } from '../../errors.ts'
import { sourceIn } from './example-source.ts'

/** A question as people type it. */
export interface Asked {
  words?: string | undefined
  examples?: string[] | undefined
  grep?: string | undefined
  ignoreCase?: boolean | undefined
  export?: string | undefined
  where?: string | undefined
}

const shownChars = 60

/** Throws an error that names the part that is wrong. */
export function questionOf(asked: Asked): Question {
  const { examples = [], grep, ignoreCase = false, where } = asked
  const words = asked.words?.trim() || undefined
  if (examples.length > exampleLimits.examples)
    throw new AreError('invalid', `A search takes at most ${exampleLimits.examples} examples.`)
  if (ignoreCase && grep === undefined)
    throw new AreError('invalid', '--ignore-case goes with --grep. Words ignore case anyway.')
  if ([words, examples[0], grep, asked.export, where].every(part => part === undefined)) {
    const message = 'Nothing was asked: give some words, or --example, --grep, --export or --where.'
    throw new AreError('invalid', message)
  }
  return {
    words,
    examples: examples.map(searchExampleOf),
    grep: grep === undefined ? undefined : patternOf(grep, ignoreCase),
    export: asked.export === undefined ? undefined : exportOf(asked.export),
    where: where === undefined ? undefined : predicateOf(where),
  }
}

function searchExampleOf(text: string): SearchExample {
  try {
    return exampleOf(text)
  } catch (error) {
    const source = text.length <= exampleLimits.chars && sourceIn(text)
    if (source) return { source }
    throw error
  }
}

export function exampleOf(text: string): ReturnType<typeof parseExample> {
  try {
    return parseExample(text)
  } catch (error) {
    throw new AreError('invalid', messageOf(error))
  }
}

function patternOf(source: string, ignoreCase: boolean): Pattern {
  checkLength('pattern', source, source)
  // Without the flag these two would match their own letters. With it, `\-` and a lone `{` fail.
  const flags = `${ignoreCase ? 'i' : ''}${/\\[pPu]\{/.test(source) ? 'u' : ''}`
  try {
    new RegExp(source, flags)
  } catch (error) {
    const fault = messageOf(error).split(': ').at(-1)
    const remedy = 'Put a \\ before any of ( ) [ ] { } * + ? that stands for itself.'
    throw faulty('pattern', source, `is not a JavaScript regular expression (${fault})`, remedy)
  }
  return { source, flags }
}

function exportOf(text: string): string {
  const name = unquoted(text) ?? text.trim()
  checkLength('export', text, name)
  if (!/[\s(),]/.test(name)) return name
  throw faulty('export', text, 'is not a name', 'Give one such as chunk or rgb.hex.')
}

function predicateOf(text: string): string {
  checkLength('predicate', text, text.trim())
  const inner = unquoted(text.replace(/^[\s(]+|[\s);]+$/g, ''))
  // Any text is true, so it would match every package.
  if (inner !== undefined)
    throw faulty(
      'predicate',
      text,
      'is only a text in quotes, and no test of pkg',
      'Leave out the outer quotes.',
    )
  try {
    // Compiled to find its syntax errors, and never called outside the sandbox.
    new Function('pkg', predicateBody(text))
  } catch (error) {
    const fault = /[“”‘’]/.test(text) ? 'its quotes are curly' : messageOf(error)
    const remedy = 'Write one over pkg, the manifest, such as: pkg.license === "MIT"'
    throw faulty('predicate', text, `is not a JavaScript expression (${fault})`, remedy)
  }
  return text
}

/** The content of a text that is one quotation from start to end. */
function unquoted(text: string): string | undefined {
  return (
    /^(["'`])((?:\\.|(?!\1)[^\\])*)\1$/s.exec(text.trim())?.[2] ??
    /^[“‘](.*)[”’]$/.exec(text.trim())?.[1]
  )
}

function checkLength(part: string, text: string, content: string): void {
  const { questionChars } = searchLimits
  if (content === '') throw new AreError('invalid', `The ${part} is empty. Check its quotes.`)
  if (text.length > questionChars)
    throw faulty(part, text, `is longer than ${questionChars} characters`, 'Shorten it.')
}

function faulty(part: string, text: string, fault: string, remedy: string): AreError {
  const shown = shortened(text, shownChars)
  return new AreError('invalid', `The ${part} \`${shown}\` ${fault}. ${remedy}`)
}
