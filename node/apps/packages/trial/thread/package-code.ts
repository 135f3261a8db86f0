import { posix } from 'node:path'
import { LRUCache } from 'lru-cache'
import { list } from 'tar'
import { KiB, MiB } from '../../../../limits.ts'
import { trialLimits } from '../limits.ts'
import type { Linked } from '../messages.ts'

/** The files that code may import or read, by their path in the package. */
export type PackageCode = Map<string, Buffer>

/** Often the bulk of a package, and of no use to its code. */
const forPeople = /\.(?:md|map|[cm]?tsx?|flow|png|jpe?g|gif|exe|dll|so|dylib)$/i
const fileOverheadBytes = 256

const cache = new LRUCache<string, PackageCode>({
  maxSize: trialLimits.codeCacheBytes,
  sizeCalculation: code =>
    [...code.values()].reduce((sum, file) => sum + file.length + fileOverheadBytes, 1),
})

/** Synchronous, because `require` is. Nothing is unpacked to disk, so no path can lead there. */
export function codeOf({ source, filesHash }: Linked): PackageCode {
  if (typeof source !== 'string') {
    return new Map(Object.entries(source).map(([path, text]) => [path, Buffer.from(text)]))
  }
  const code = cache.get(filesHash) ?? unpack(source)
  cache.set(filesHash, code)
  return code
}

function unpack(file: string): PackageCode {
  const code: PackageCode = new Map()
  let sizeBytes = 0
  list({
    file,
    sync: true,
    strict: true,
    maxReadSize: 64 * KiB,
    // The warehouse has checked its size.
    maxDecompressionRatio: Number.POSITIVE_INFINITY,
    onReadEntry(entry) {
      const path = posix.normalize(entry.path.split('/').slice(1).join('/'))
      if (!entry.type.endsWith('File') || forPeople.test(path)) return
      // It is enough to know that a native addon is there.
      if (path.endsWith('.node')) return void code.set(path, Buffer.alloc(0))
      if (entry.size > trialLimits.dataFileBytes && !/\.(?:[cm]?js|json)$/.test(path)) return
      sizeBytes += entry.size
      if (sizeBytes > trialLimits.codeBytes) {
        throw new RangeError(`it has more than ${trialLimits.codeBytes / MiB} MiB of code and data`)
      }
      const content = Buffer.allocUnsafeSlow(entry.size)
      let filled = 0
      entry.on('data', (chunk: Buffer) => {
        filled += chunk.copy(content, filled)
      })
      code.set(path, content)
    },
  })
  return code
}
