// `are-agents/acl`. It is bundled with an agent that imports it, so no other agent pays for it.
import { AclError, locating } from './error.ts'
import { aclLimits } from './limits.ts'
import { type AclMessage, type AnyMessage, aclOf, type Charset } from './message.ts'
import { readString } from './string-reader.ts'
import { writeString } from './string-writer.ts'
import { readXml } from './xml-reader.ts'
import { writeXml } from './xml-writer.ts'

export { type AclMessage, type AgentIdentifier, draftOf } from './message.ts'
export { AclError }

export type AclFormat = 'fipa' | 'xml' | 'kqml'

/** Reads one message. `charset` is what the text was decoded from, UTF-8 by default. */
export function parseAcl(
  source: string,
  format: AclFormat,
  options: { charset?: Charset } = {},
): AclMessage {
  checkFormat(format)
  checkLength(source)
  const text = source.replace(/^\ufeff/, '')
  if (text.trim() === '') throw new AclError('The text is empty.', { line: 1, column: 1 })
  return locating(text, () =>
    format === 'xml' ? readXml(text) : readString(text, format, options.charset),
  )
}

/** Writes mail, a draft, or what `parseAcl` returned. The text is meant to be stored as UTF-8. */
export function formatAcl(message: AnyMessage, format: AclFormat): string {
  checkFormat(format)
  const text = format === 'xml' ? writeXml(aclOf(message)) : writeString(aclOf(message), format)
  checkLength(text)
  return text
}

function checkFormat(format: AclFormat): void {
  if (['fipa', 'xml', 'kqml'].includes(format)) return
  throw new TypeError(`The format is 'fipa', 'xml' or 'kqml', and not ${JSON.stringify(format)}.`)
}

function checkLength({ length }: string): void {
  if (length <= aclLimits.textChars) return
  throw new AclError(
    `The message has ${length} characters, and the limit is ${aclLimits.textChars}.`,
  )
}
