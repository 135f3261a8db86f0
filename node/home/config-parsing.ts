import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { z } from 'zod'
import type { Config, ConfigFormat } from './config-format.ts'

/** What is wrong with a text, and where. */
export class ConfigFault extends Error {
  constructor(
    message: string,
    readonly offset = 0,
  ) {
    super(message)
  }
}

const syntaxAdvice: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Names and text need straight double quotes, as in "member"',
  PropertyNameExpected: 'A name in double quotes should come here',
  ValueExpected: 'A value should come here',
  ColonExpected: 'A colon should come here',
  CommaExpected: 'A comma is missing before this',
  CloseBraceExpected: 'A closing } is missing',
  CloseBracketExpected: 'A closing ] is missing',
  EndOfFileExpected: 'Nothing may follow the closing }',
  UnexpectedEndOfComment: 'This comment lacks its closing */',
  UnexpectedEndOfString: 'This text lacks its closing quote',
  InvalidEscapeCharacter: 'A backslash in text must be written twice',
  InvalidUnicode: 'A backslash in text must be written twice',
}

export function treeOf(text: string): Node {
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true })
  const [first] = errors
  // Not the defaults: an editor may have emptied the file for a moment, and they may allow more.
  if (!tree && errors.length <= 1) throw new ConfigFault('It is empty. For the defaults, write {}')
  if (tree && !first) return tree
  const advice = first && syntaxAdvice[printParseErrorCode(first.error)]
  throw new ConfigFault(advice ?? 'This is not JSON', first?.offset)
}

/** Throws a `ConfigFault`. */
export function parseConfig(text: string, format: ConfigFormat): Config {
  const tree = treeOf(text)
  checkKeys(tree, [], format)
  let parsed = format.schema.safeParse(getNodeValue(tree))
  if (parsed.error) {
    // People write "Member" too.
    for (const { code, path } of parsed.error.issues) {
      const node = code === 'invalid_value' ? nodeAt(tree, path) : undefined
      if (node?.type === 'string') Object.assign(node, { value: node.value.trim().toLowerCase() })
    }
    parsed = format.schema.safeParse(getNodeValue(tree))
  }
  if (parsed.success) return parsed.data
  const { issues } = parsed.error
  // A misspelt key also shows as a missing one.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  throw faultOf(tree, issue as z.core.$ZodIssue, format)
}

/** What a parser would drop without a word. */
function checkKeys(node: Node, path: string[], format: ConfigFormat): void {
  if (node.type !== 'object') return
  const seen = new Set<string>()
  for (const { children: [key, value] = [], offset } of node.children ?? []) {
    const inner = [...path, key?.value]
    if (key?.value === '__proto__') throw new ConfigFault(format.unknownKey(inner), offset)
    if (seen.has(key?.value)) {
      throw new ConfigFault(`${inner.join('.')} is set twice. Keep one`, offset)
    }
    seen.add(key?.value)
    if (value) checkKeys(value, inner, format)
  }
}

function faultOf(tree: Node, issue: z.core.$ZodIssue, format: ConfigFormat): ConfigFault {
  const { path } = issue
  if (issue.code === 'unrecognized_keys') {
    const keyPath = [...path, ...issue.keys.slice(0, 1)]
    return new ConfigFault(format.unknownKey(keyPath), nodeAt(tree, keyPath)?.parent?.offset)
  }
  const key = path.join('.') || 'The file'
  const node = nodeAt(tree, path)
  if (!node) return new ConfigFault(`${key} is missing`, nodeAt(tree, path.slice(0, -1))?.offset)
  if (issue.code === 'invalid_key' || issue.code === 'custom') {
    const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue
    return new ConfigFault(
      `${key}: ${message}`,
      (node.parent?.type === 'array' ? node : node.parent)?.offset,
    )
  }
  const given = JSON.stringify(getNodeValue(node)).slice(0, 80)
  return new ConfigFault(`${key} must be ${expectationOf(issue)}, not ${given}`, node.offset)
}

function expectationOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_value') return `one of ${issue.values.join(', ')}`
  if (issue.code === 'too_small')
    return `${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`
  if (issue.code !== 'invalid_type') return `valid (${issue.message})`
  const kinds: Record<string, string> = {
    array: 'a list between [ and ]',
    boolean: 'true or false',
    number: 'a number',
    string: 'text in double quotes',
  }
  return kinds[issue.expected] ?? 'settings between { and }'
}

function nodeAt(tree: Node, path: readonly PropertyKey[]): Node | undefined {
  const segments = path.map(key => (typeof key === 'number' ? key : String(key)))
  return findNodeAtLocation(tree, segments)
}
