// A loaded package on disk: the blocks of its memory that differ from the blank state.
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { deserialize, serialize } from 'node:v8'
import type { Snapshot } from 'quickjs-wasi'
import type { Export } from './exports.ts'

export interface Image {
  state: Snapshot
  exports: Export[]
  /** False if the package has more exports than are listed. */
  complete: boolean
}

interface Stored extends Omit<Image, 'state'> {
  memoryBytes: number
  runs: [offset: number, bytes: Uint8Array][]
}

const blockBytes = 4096
const zeros = new Uint8Array(blockBytes)

/** Reused, since a search reads thousands of images and needs one at a time. */
let workspace = new Uint8Array(0)

/** Returns its size. */
export function writeImage(file: string, { state, ...rest }: Image, blank: Snapshot): number {
  const { memory, stackPointer } = state
  const runs: Stored['runs'] = []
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
  return writeWhole(file, { ...rest, memoryBytes: memory.length, runs } satisfies Stored)
}

/** The image is good until the next one is read. */
export function readImage(file: string, blank: Snapshot): Image {
  const { memoryBytes, runs, ...rest }: Stored = deserialize(readFileSync(file))
  if (workspace.length < memoryBytes) workspace = new Uint8Array(memoryBytes)
  const memory = workspace.subarray(0, memoryBytes)
  memory.set(blank.memory.subarray(blank.stackPointer), blank.stackPointer)
  memory.fill(0, blank.memory.length)
  for (const [offset, bytes] of runs) memory.set(bytes, offset)
  return { ...rest, state: { ...blank, memory } }
}

function writeWhole(file: string, value: unknown): number {
  const bytes = serialize(value)
  writeFileSync(`${file}.draft`, bytes)
  renameSync(`${file}.draft`, file)
  return bytes.length
}
