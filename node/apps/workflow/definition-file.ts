import { AreError } from '../../errors.ts'

/** The text of a TACL file that a person picked, in a terminal or in a browser. */
export function definitionIn(bytes: Uint8Array, file: string): { source: string; file: string } {
  try {
    // UTF-16 with no byte order mark passes for UTF-8, but has zeros.
    if (!bytes.includes(0))
      return { source: new TextDecoder('utf-8', { fatal: true }).decode(bytes), file }
  } catch {}
  throw new AreError(
    'invalid',
    `${file} is not UTF-8 text, or holds a NUL. Save it as plain UTF-8.`,
  )
}
