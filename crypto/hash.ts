import { hash } from 'node:crypto'
import { z } from 'zod'

/** A SHA-256 hash in hexadecimal. */
export type Hash = string

export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/)

export function hashOf(content: Uint8Array | string): Hash {
  return hash('sha256', content, 'hex')
}
