// The body of FIPA's HTTP transport (SC00084): an envelope and a message, as multipart/mixed.
import { randomBytes } from 'node:crypto'
import { MIMEType } from 'node:util'
import { AreError } from '../../../errors.ts'

export interface Part {
  charset?: string
  bytes: Buffer
}

export function partsOf(body: Buffer, contentType: string): [envelope: Part, payload: Part] {
  const type = mimeType(contentType)
  const boundary = type?.essence === 'multipart/mixed' ? type.params.get('boundary') : undefined
  if (!boundary) throw new AreError('invalid', 'Send multipart/mixed, with a boundary.')
  // One character for each byte. A delimiter owns the line break before it.
  const [, envelope, payload, rest] = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`, 4)
  if (envelope === undefined || payload === undefined || !rest?.startsWith('--')) {
    const message = 'The body needs two parts, the envelope and the message, with CRLF line ends.'
    throw new AreError('invalid', message)
  }
  return [partOf(envelope), partOf(payload)]
}

export function multipartOf(envelope: string, payload: string): { type: string; body: string } {
  const boundary = randomBytes(16).toString('hex')
  const part = (type: string, text: string): string =>
    `--${boundary}\r\nContent-Type: ${type}\r\n\r\n${text}\r\n`
  const parts = part('application/xml', envelope) + part('application/text; charset=UTF-8', payload)
  // JADE finds the boundary only in quotes.
  return { type: `multipart/mixed; boundary="${boundary}"`, body: `${parts}--${boundary}--\r\n` }
}

function partOf(text: string): Part {
  const headersEnd = text.indexOf('\r\n\r\n')
  if (headersEnd < 0) throw new AreError('invalid', "A part's headers must end with an empty line.")
  // JADE's type for a message is no MIME type, so only the parameter is read.
  const [, charset] = /;[ \t]*charset="?([\w-]+)/i.exec(text.slice(0, headersEnd)) ?? []
  return { charset, bytes: Buffer.from(text.slice(headersEnd + 4), 'latin1') }
}

function mimeType(text: string): MIMEType | undefined {
  try {
    return new MIMEType(text)
  } catch {
    return undefined
  }
}
