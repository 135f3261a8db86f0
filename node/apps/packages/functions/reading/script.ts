import { type ParserPlugin, parse } from '@babel/parser'
import type { Comment, Node, Program } from '@babel/types'
import { shortened } from '../../../../../agents/formats/shortened.ts'
import { functionLimits } from '../limits.ts'
import { declarationName } from './files.ts'

/** One parsed file. */
export interface Script {
  file: string
  text: string
  program: Program
  comments: Comment[]
}

/** Comments that speak to tools or lawyers. */
const notProse =
  /^[\s*]*(?:!|\/ <|[#@]__|@(?:ts-|flow|typedef)|(?:eslint|biome|prettier|istanbul|c8|v8|jshint|tslint)\b|globals? \w+(?:,|\s*$)|# source)|@license|\bCopyright\b/

/** Throws on a syntax error that the parser cannot get past. */
export function parseScript(file: string, text: string): Script {
  const plugins: ParserPlugin[] = ['decorators-legacy', 'decoratorAutoAccessors']
  if (/\.[cm]?tsx?$/.test(file)) plugins.push(['typescript', { dts: declarationName.test(file) }])
  else plugins.push('flow')
  // In a .ts file, `<T>value` is a cast.
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx')
  const { program, comments } = parse(text, {
    sourceType: 'unambiguous',
    errorRecovery: true,
    allowReturnOutsideFunction: true,
    allowUndeclaredExports: true,
    plugins,
  })
  return { file, text, program, comments: comments ?? [] }
}

export function lineOf(node: Node | Comment): number {
  return node.loc?.start.line ?? 1
}

/** On one line, and cut short. */
export function sourceOf({ text }: Script, node: Node): string {
  const { typeChars } = functionLimits
  const start = node.start ?? 0
  const source = text
    .slice(start, Math.min(node.end ?? 0, start + functionLimits.commentChars))
    .replace(/\/\*[\s\S]*?\*\/|\s\/\/ .*/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^\| /, '')
  return shortened(source, typeChars)
}

/** Each block comment is a paragraph, and so is each run of line comments. */
export function paragraphsOf({ text }: Script, comments: readonly Comment[]): Comment[][] {
  const paragraphs: Comment[][] = []
  for (const comment of comments.filter(({ value }) => !notProse.test(value))) {
    const run = paragraphs.at(-1)
    const last = run?.at(-1)
    const goesOn =
      last?.type === 'CommentLine' &&
      comment.type === 'CommentLine' &&
      startsItsLine(text, last) &&
      /^\r?\n[ \t]*$/.test(text.slice(last.end, comment.start))
    if (goesOn) run?.push(comment)
    else paragraphs.push([comment])
  }
  return paragraphs
}

export function proseOf(paragraph: Comment[]): string {
  const text = paragraph.map(({ value }) => value).join('\n')
  return text.slice(0, functionLimits.commentChars)
}

/** The paragraph that stands right above a node, or empty. */
export function commentAbove(script: Script, node: Node): string {
  const paragraph = paragraphsOf(script, node.leadingComments ?? []).at(-1) ?? []
  const last = paragraph.at(-1)
  if (!last) return ''
  const isDoc = last.type === 'CommentBlock' && last.value.startsWith('*')
  const isNear = lineOf(node) - (last.loc?.end.line ?? 0) <= (isDoc ? 3 : 1)
  return isNear && (isDoc || startsItsLine(script.text, last)) ? proseOf(paragraph) : ''
}

function startsItsLine(text: string, { start = 0 }: Comment): boolean {
  return /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - functionLimits.nameChars), start))
}

/** The name of a property, a specifier or a type. Undefined if it is computed or private. */
export function nameOf(node: Node | null | undefined, isComputed = false): string | undefined {
  if (node?.type === 'StringLiteral') return node.value
  if (node?.type === 'TSQualifiedName') return node.right.name
  return node?.type === 'Identifier' && !isComputed ? node.name : undefined
}
