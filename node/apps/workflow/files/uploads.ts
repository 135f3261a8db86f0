import { parse } from 'node:path'
import { hashOf } from '../../../../crypto/hash.ts'
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'
import { workflowLimits as limits } from '../limits.ts'
import { oneOf, spelled } from '../naming.ts'
import type { FileRef } from '../record/acts.ts'
import { safeFileName } from './file-name.ts'

export interface Upload {
  deliverable: string
  name: string
  bytes: Uint8Array
}

export function checkSize(name: string, sizeBytes: number): void {
  if (sizeBytes <= limits.fileBytes) return
  const message = `${name} is over ${limits.fileBytes / MiB} MiB, the limit for a deliverable.`
  throw new AreError('invalid', message)
}

/** Says which of the `wanted` deliverables each file is. */
export function uploadsOf(
  files: { deliverable?: string; name: string; base64: string }[],
  wanted: string[],
  owner: string,
): Upload[] {
  const uploads = files.map(({ deliverable, name, base64 }) => {
    checkSize(name, Buffer.byteLength(base64, 'base64'))
    if (wanted.length === 0) throw new AreError('invalid', `${owner} takes no file.`)
    const byDefault = wanted.length === 1 ? wanted[0] : spelled(parse(name).name, wanted)
    const meant = deliverable ?? byDefault
    if (meant === undefined)
      throw new AreError('invalid', `Say which deliverable ${name} is: ${wanted.join(', ')}.`)
    const bytes = Buffer.from(base64, 'base64')
    return { deliverable: oneOf(meant, wanted, `deliverable of ${owner}`), name, bytes }
  })
  const seen = new Set<string>()
  for (const { deliverable } of uploads) {
    if (seen.has(deliverable))
      throw new AreError('invalid', `Two files were given for ${deliverable}. Give one.`)
    seen.add(deliverable)
  }
  if (uploads.reduce((sum, { bytes }) => sum + bytes.length, 0) <= limits.uploadBytes)
    return uploads
  throw new AreError('invalid', `The files are over ${limits.uploadBytes / MiB} MiB together.`)
}

export function refOf({ deliverable, name, bytes }: Upload): FileRef {
  return { deliverable, name: safeFileName(name), sizeBytes: bytes.length, hash: hashOf(bytes) }
}
