// The list of a folder's images, which outlives the peer's process.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { hashOf } from '../../../../crypto/hash.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import type { Shape } from './kinds.ts'
import type { Verdict } from './messages.ts'

export interface Entry {
  sizeBytes: number
  usedAt: number
  /** The hashes of the packages' files that it was made of, its own first. */
  sources: string[]
  /** Of its functions, as far as they are declared. */
  shapes?: Shape[] | undefined
  /** Of the last full trial. */
  costMs?: number | undefined
  /** Of a package that does not load. */
  refusal?: Verdict
}

export const indexName = 'index.json.gz'

/** Empty if it is absent, fails gzip's checksum, or was written for other sandboxes. */
export function readIndex(folder: string): [key: string, Entry][] {
  try {
    const { maker, entries } = JSON.parse(`${gunzipSync(readFileSync(join(folder, indexName)))}`)
    return maker === makerOfImages() ? entries : []
  } catch {
    return []
  }
}

export function writeIndex(folder: string, entries: [key: string, Entry][]): void {
  const text = JSON.stringify({ maker: makerOfImages(), entries })
  writeFileSync(join(folder, indexName), gzipSync(text, { level: 1 }), { mode: 0o600 })
}

let maker: string | undefined

/** All but the package that goes into an image. A bundle names its chunks by their hashes. */
function makerOfImages(): string {
  if (maker) return maker
  const builtIns = readdirSync(distFile('sandbox/built-ins')).map(it => `sandbox/built-ins/${it}`)
  const files = ['trial-worker.js', 'sandbox/trial.js', ...builtIns]
  const code = files.map(file => hashOf(readFileSync(distFile(file))))
  const { LANG, LC_ALL, TZ } = process.env
  maker = hashOf(JSON.stringify([code, process.versions, LANG, LC_ALL, TZ, new Date(0).toString()]))
  return maker
}
