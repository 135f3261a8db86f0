import { isUtf8 } from 'node:buffer'

import { AclError, excerpt } from '../../../../agents/apps/fipa/acl/error.ts'
import type { Charset } from '../../../../agents/apps/fipa/acl/message.ts'

export function charsetNamed(name: string): Charset {
  if (/^(utf-?8|(us-)?ascii)$/i.test(name)) return 'utf-8'
  if (/^(iso[-_]?8859[-_]1|latin-?1)$/i.test(name)) return 'iso-8859-1'
  throw new AclError(`The charset ${excerpt(name)} is not UTF-8, US-ASCII or ISO-8859-1.`)
}

export function textOf(bytes: Buffer, charset: Charset): string {
  // TextDecoder would read this charset as Windows-1252.
  if (charset === 'iso-8859-1') return bytes.toString('latin1')
  // UTF-16 with no byte order mark passes for UTF-8, but has a zero in its first two bytes.
  if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) return new TextDecoder().decode(bytes)
  throw new AclError('This is not UTF-8 text. Save it as UTF-8, or name the charset ISO-8859-1.')
}
