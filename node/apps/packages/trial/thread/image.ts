// A loaded module, as the blocks of its sandbox's memory that differ from the blank state.
import { createHash } from 'node:crypto'
import {
  closeSync,
  fstatSync,
  openSync,
  readSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs'
import { deserialize, serialize } from 'node:v8'
import { threadId } from 'node:worker_threads'
import type { Snapshot } from 'quickjs-wasi'
import type { ImageFile } from '../messages.ts'
import type { Export } from './exports.ts'

export interface Difference {
  memoryBytes: number
  runs: [offset: number, bytes: Uint8Array][]
}

export interface Image extends Difference {
  /** What follows the package's name in an import, such as `sync`. Empty for the main module. */
  subpath: string
  /** Within the package. */
  file: string
  /** JSON of its `Export`s, which is quicker to read than a clone, and is read only if needed. */
  exports: string
}

export interface LoadedPackage {
  /** The main module comes first. */
  images: Image[]
  /** False if a limit has left out some exports. */
  complete: boolean
  /** Why the main module is not among them. */
  mainFailure?: string | undefined
}

const blockBytes = 4096
const checksumBytes = 20
const zeros = new Uint8Array(blockBytes)

/** Reused, since a search goes through thousands of images and needs one at a time. */
let fileBuffer = Buffer.alloc(0)

export function differenceOf({ memory, stackPointer }: Snapshot, blank: Snapshot): Difference {
  const runs: Difference['runs'] = []
  let start: number | undefined
  for (let at = stackPointer; at <= memory.length; at += blockBytes) {
    const before = at < blank.memory.length ? blank.memory.subarray(at, at + blockBytes) : zeros
    const differs =
      at < memory.length && Buffer.compare(memory.subarray(at, at + blockBytes), before) !== 0
    if (differs) start ??= at
    else if (start !== undefined) {
      runs.push([start, memory.subarray(start, at)])
      start = undefined
    }
  }
  return { memoryBytes: memory.length, runs }
}

export function exportsOf(image: Image): Export[] {
  return JSON.parse(image.exports)
}

/** An image is memory that will be run, so it must be whole and made from this blank state. */
function checksumOf(content: Uint8Array, blankHash: string): Buffer {
  return createHash('sha1').update(blankHash).update(content).digest()
}

export function writePackage(file: string, loaded: LoadedPackage, blankHash: string): ImageFile {
  const content = serialize(loaded)
  const draft = `${file}.${threadId}`
  writeFileSync(draft, Buffer.concat([content, checksumOf(content, blankHash)]), { mode: 0o600 })
  renameSync(draft, file)
  return describe(statSync(file))
}

/**
 * Throws if the file is damaged. The checksum costs more than a small package's trial, so a file
 * that is `sound` is not checked again until it changes. The images are good until the next call.
 */
export function readPackage(
  file: string,
  blankHash: string,
  sound: ImageFile | undefined,
): { loaded: LoadedPackage; file: ImageFile } {
  const descriptor = openSync(file, 'r')
  try {
    const found = describe(fstatSync(descriptor))
    const { sizeBytes, changedAt } = found
    if (fileBuffer.length < sizeBytes) fileBuffer = Buffer.allocUnsafeSlow(sizeBytes)
    const bytes = fileBuffer.subarray(0, readSync(descriptor, fileBuffer, 0, sizeBytes, 0))
    const content = bytes.subarray(0, -checksumBytes)
    const isKnown = sound?.sizeBytes === bytes.length && sound.changedAt === changedAt
    if (!isKnown && !checksumOf(content, blankHash).equals(bytes.subarray(-checksumBytes)))
      throw new Error(`${file} is damaged.`)
    return { loaded: deserialize(content), file: found }
  } finally {
    closeSync(descriptor)
  }
}

function describe({ size, ctimeMs }: Stats): ImageFile {
  return { sizeBytes: size, changedAt: ctimeMs }
}
