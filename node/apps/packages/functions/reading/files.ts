import type { ReadEntry } from 'tar'
import { MiB } from '../../../../limits.ts'
import { readArchive } from '../../warehouse/archive.ts'
import { functionLimits } from '../limits.ts'

/** By their paths in the package. */
export type Files = Map<string, Buffer>

export const scriptName = /\.[cm]?[jt]sx?$/
export const declarationName = /\.d\.[cm]?ts$/
export const readmeName = /^readme(\.\w+)?$/i
const settingsName = /(^|\/)(package|[jt]sconfig[\w.-]*)\.json$/

/** The scripts and declarations of a tarball, with what says how they fit together. */
export async function filesIn(tarball: string): Promise<Files> {
  const files: Files = new Map()
  let sizeBytes = 0
  await readArchive(tarball, (path: string, entry: ReadEntry) => {
    if ([scriptName, readmeName, settingsName].some(name => name.test(path))) {
      sizeBytes += entry.size
      if (sizeBytes <= functionLimits.codeBytes) {
        const chunks: Buffer[] = []
        entry.on('end', () => files.set(path, Buffer.concat(chunks)))
        entry.on('data', chunk => chunks.push(chunk))
      }
    }
    entry.resume()
  })
  if (sizeBytes > functionLimits.codeBytes)
    throw new RangeError(`it has more than ${functionLimits.codeBytes / MiB} MiB of code`)
  return files
}
