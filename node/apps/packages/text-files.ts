import { isUtf8 } from 'node:buffer'

/** Git takes a file for binary if it has a NUL among this many bytes. */
const sniffedBytes = 8000
const mostNulShare = 0.01
const codeName = /\.(?:[cm]?[jt]sx?|json|sh|vue|svelte|html)$/i

/** Code runs with a NUL in a comment or a string, so that alone must not hide it from an audit. */
export function isText(path: string, bytes: Buffer): boolean {
  const start = bytes.subarray(0, sniffedBytes)
  if (!start.includes(0) || encodingOf(bytes) !== 'utf-8') return true
  if (codeName.test(path) || start.toString('latin1', 0, 2) === '#!') return true
  return start.filter(byte => byte === 0).length <= start.length * mostNulShare && isUtf8(bytes)
}

export function textOf(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes)
}

/** Windows PowerShell saves UTF-16, with a byte order mark. */
function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8'
}
