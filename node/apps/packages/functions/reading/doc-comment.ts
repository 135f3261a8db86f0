import { parse, type Spec } from 'comment-parser'
import { oneLine } from '../../warehouse/manifest.ts'
import { functionLimits } from '../limits.ts'

export interface Doc {
  summary: string
  /** The rest of its prose. */
  details: string
  parameters: Spec[]
  returns: string | undefined
  isInternal: boolean
}

const proseTags = ['summary', 'description', 'desc']
const detailTags = ['param', 'return', 'returns', 'remarks', 'category', 'alias']

/** `comment` is the text between the marks of a block comment, or of a run of line comments. */
export function docOf(comment: string): Doc {
  const [block] = comment
    ? parse(`/** ${comment.replace(/^[*/]+|\*\//g, '')}\n*/`, { spacing: 'preserve' })
    : []
  const { description = '', tags = [] } = block ?? {}
  const tagged = (names: string[]): Spec[] => tags.filter(({ tag }) => names.includes(tag))
  // The parser takes the first word after any tag for a name.
  const textOf = ({ name, description }: Spec): string => `${name} ${description}`
  const paragraphs = [description, ...tagged(proseTags).map(textOf)]
    .flatMap(text => text.replace(/```[\s\S]*?(```|$)/g, '').split(/\n\s*\n/))
    .map(plainText)
    .filter(Boolean)
  const { summary, details } = summarised(paragraphs)
  return {
    summary,
    details: [details, ...tagged(detailTags).map(tag => plainText(textOf(tag)))].join(' '),
    parameters: tagged(['param', 'arg', 'argument']),
    returns: tagged(['return', 'returns'])[0]?.type || undefined,
    isInternal: tagged(['private', 'internal']).length > 0,
  }
}

/** The summary is as many whole sentences of the first paragraph as fit. */
export function summarised([first = '', ...rest]: string[]): Pick<Doc, 'summary' | 'details'> {
  const { summaryChars } = functionLimits
  const end = first.length > summaryChars ? first.lastIndexOf('. ', summaryChars - 1) + 1 : 0
  const summary = oneLine(end > 0 ? first.slice(0, end) : first, summaryChars)
  return { summary, details: [first.slice(summary.length), ...rest].join(' ') }
}

/** Without links' targets, tags and the marks of Markdown. */
export function plainText(text: string): string {
  return text
    .replace(/\{@\w+ ([^{}]{0,200})\}|\[([^[\]]{0,200})\]\([^()\s]{0,500}\)/g, '$1$2')
    .replace(/https?:\/\/\S+|<\/?(?:a|b|br|code|em|i|p)\b[^<>]{0,200}>|\*\*|`|[-=*#~_/]{3,}/g, '')
    .replace(/\s+/g, ' ')
    .trim()
}
