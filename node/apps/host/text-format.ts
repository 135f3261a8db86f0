// How a file's bytes become text, for shares and resources alike.
import type { TextOptions } from '../../../agents/apps/host/sdk/files.ts'
import { FileError } from './file-error.ts'

export interface TextFormat {
  /** As `TextDecoder` names it. */
  encoding: string
  fatal: boolean
}

const byteOrderMarks = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' }

/**
 * UTF-16 or UTF-32 that is read as UTF-8 can be well formed, but has short runs of NUL. The long
 * runs that a crash or a truncation leaves in a log are let through.
 */
const strayNul = /(?<!\0)\0{1,3}(?!\0)/

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b
}

/** A byte order mark outranks the option, as in the Encoding Standard. */
export function formatOf(head: Buffer, { encoding, fatal = true }: TextOptions): TextFormat {
  const hex = head.toString('hex', 0, 3)
  const marked = Object.entries(byteOrderMarks).find(([mark]) => hex.startsWith(mark))
  return { encoding: marked?.[1] ?? new TextDecoder(encoding).encoding, fatal }
}

export function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label))
  } catch {
    return false
  }
}

/** What is malformed becomes U+FFFD. A byte order mark is kept. */
export function decoderOf({ encoding }: TextFormat): (bytes: Buffer) => string {
  if (encoding === 'utf-8') return bytes => bytes.toString()
  const decoder = new TextDecoder(encoding, { ignoreBOM: true })
  // Except in a stream, Node 20 reads windows-1252 as ISO-8859-1, which has no € or curly quotes.
  return bytes => decoder.decode(bytes, { stream: true }) + decoder.decode()
}

/** A quick test of decoded text, which is true of all that `isMalformed`. */
export function isSuspect(text: string): boolean {
  return text.includes('\uFFFD') || text.includes('\0')
}

/** `text` is the bytes, decoded. If they `mayBeCut`, their last character may be incomplete. */
export function isMalformed(
  bytes: Buffer,
  text: string,
  { encoding, fatal }: TextFormat,
  mayBeCut = false,
): boolean {
  if (!fatal || !isSuspect(text)) return false
  try {
    new TextDecoder(encoding, { fatal }).decode(bytes, { stream: mayBeCut })
    return strayNul.test(text)
  } catch {
    return true
  }
}

export function malformedText(what: string, { encoding }: TextFormat): FileError {
  const message = `${what} is not ${encoding.toUpperCase()} text, or holds a NUL. Give its encoding, such as {encoding: 'latin1'} or {encoding: 'utf-16le'}, or {fatal: false} to read past what is malformed.`
  return new FileError('EILSEQ', message)
}
