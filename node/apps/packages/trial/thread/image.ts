// A loaded module, as the blocks of its sandbox's memory that differ from the blank state.
import { closeSync, fstatSync, openSync, readSync, renameSync, writeFileSync } from 'node:fs'
import { deserialize, serialize } from 'node:v8'
import { threadId } from 'node:worker_threads'
import type { Snapshot } from 'quickjs-wasi'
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
  exports: Export[]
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
const zeros = new Uint8Array(blockBytes)

/** Reused, since a search goes through thousands of images and needs one at a time. */
let workspace = new Uint8Array(0)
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

/** The state is good until the next call. */
export function stateOf({ memoryBytes, runs }: Difference, blank: Snapshot): Snapshot {
  if (workspace.length < memoryBytes) workspace = new Uint8Array(memoryBytes)
  const memory = workspace.subarray(0, memoryBytes)
  memory.set(blank.memory.subarray(blank.stackPointer), blank.stackPointer)
  memory.fill(0, blank.memory.length)
  for (const [offset, bytes] of runs) memory.set(bytes, offset)
  return { ...blank, memory }
}

/** Returns the size of the file. */
export function writePackage(file: string, loaded: LoadedPackage): number {
  const bytes = serialize(loaded)
  const draft = `${file}.${threadId}`
  writeFileSync(draft, bytes)
  renameSync(draft, file)
  return bytes.length
}

/** The images are good until the next call. */
export function readPackage(file: string): LoadedPackage {
  const descriptor = openSync(file, 'r')
  try {
    const { size } = fstatSync(descriptor)
    if (fileBuffer.length < size) fileBuffer = Buffer.allocUnsafeSlow(size)
    return deserialize(fileBuffer.subarray(0, readSync(descriptor, fileBuffer, 0, size, 0)))
  } finally {
    closeSync(descriptor)
  }
}
