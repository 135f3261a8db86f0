// The part of node:fs with which a package reads its own data. It never reaches a disk.
import { type Bytes, buffers } from './bytes.ts'
import { ask, unavailable } from './host.ts'

export function fileURLToPath(url: unknown): string {
  return decodeURIComponent(`${url}`.replace(/^file:\/\//, ''))
}

function readFileSync(file: unknown, options?: string | { encoding?: string }): Bytes | string {
  const path = typeof file === 'string' ? file : fileURLToPath(file)
  const encoding = typeof options === 'string' ? options : options?.encoding
  const data = ask<string | undefined>('dataOf', path, encoding ?? 'base64')
  if (data === undefined) unavailable('A file outside the package')
  return encoding ? data : buffers().from(data, 'base64')
}

export const fsPromises = {
  readFile: async (...args: Parameters<typeof readFileSync>): Promise<Bytes | string> =>
    readFileSync(...args),
}

export const fs = { readFileSync }
