// Rewrites QuickJS's WebAssembly so that it marks each block of memory that it writes to, as a
// garbage collector's card table does. Node offers no other way to learn which those are.
import { KiB } from '../../../../../limits.ts'
import {
  constant,
  functionCountIn,
  parameterCountsIn,
  Reader,
  sectionIds,
  sectionsOf,
  sized,
  unsigned,
} from './wasm-binary.ts'

const blockShift = 10
export const blockBytes = 2 ** blockShift
// Memory begins with 1 MiB of stack that grows down, of which QuickJS uses only the upper half.
/** Holds how many pages at the end of memory the guest takes to be still unallocated. */
export const sparePagesAt = KiB - 4
/** A byte for each block. */
export const marksAt = KiB

const [i32, i64, f32, f64] = [0x7f, 0x7e, 0x7d, 0x7c]
const [get, set, tee, call, end] = [0x20, 0x21, 0x22, 0x10, 0x0b]
const [add, sub] = [0x6a, 0x6b]
const [firstStore, lastStore] = [0x36, 0x3e]
/** For each store instruction: which of the added locals takes its value. */
const valueLocals = [1, 2, 3, 4, 1, 1, 2, 2, 2]
const addedLocals = [2, i32, 1, i64, 1, f32, 1, f64]
const toBlock = [...constant(blockShift), 0x76]
const memorySize = [0x3f, 0]
const memoryGrow = [0x40, 0]
const memoryCopy = [0xfc, 0x0a, 0, 0]
const memoryFill = [0xfc, 0x0b, 0]
const spare = [...constant(0), 0x28, 2, ...unsigned(sparePagesAt)]
const storeSpare = [0x36, 2, ...unsigned(sparePagesAt)]
const mark = [...toBlock, ...constant(1), 0x3a, 0, ...unsigned(marksAt)]
const usedPages = [...memorySize, ...spare, sub]

/** Marks as many bytes as the second local says, from the address in the first. */
function markRange(address: number, length: number): number[] {
  const from = [get, address, ...toBlock, ...constant(marksAt), add]
  const count = [get, length, ...toBlock, ...constant(2), add]
  return [...from, ...constant(1), ...count, ...memoryFill]
}

/** It takes parameters and gives results of type i32, and has one local after its parameters. */
interface Added {
  parameters: number
  results: number
  code: number[]
}

function marking(instruction: number[]): Added {
  const code = [get, 0, get, 1, get, 2, ...instruction, ...markRange(0, 2)]
  return { parameters: 3, results: 0, code }
}

/** Memory cannot shrink, so a guest that was rewound is given its old pages again. */
const grow: Added = {
  parameters: 1,
  results: 1,
  code: [
    [...usedPages, set, 1],
    // If more pages are wanted than are spare, grow by the rest, or return -1 as that does.
    [get, 0, ...spare, 0x4b, 0x04, 0x40],
    [get, 0, ...spare, sub, ...memoryGrow, 0x41, 0x7f, 0x46, 0x04, 0x40, 0x41, 0x7f, 0x0f, end],
    [end],
    [...constant(0), ...memorySize, get, 1, sub, get, 0, sub, ...storeSpare],
    [get, 1],
  ].flat(),
}

/** The host writes only to the stack and to what it has had from this allocator. */
function markingAllocator(allocator: number): Added {
  const code = [get, 0, call, ...unsigned(allocator), tee, 1, 0x04, 0x40, ...markRange(1, 0), end]
  return { parameters: 1, results: 1, code: [...code, get, 1] }
}

/** A store is marked by its first byte, so it may reach up to 7 bytes into an unmarked block. */
export function withWriteBarrier(wasm: Uint8Array): Buffer<ArrayBuffer> {
  const sections = sectionsOf(wasm)
  const contents = new Map(sections)
  const content = (name: keyof typeof sectionIds): Uint8Array =>
    contents.get(sectionIds[name]) as Uint8Array
  const parameterCounts = parameterCountsIn(content('type'))
  const declarations = new Reader(content('function'))
  const types = Array.from({ length: declarations.number() }, () => declarations.number())
  const firstAdded = functionCountIn(content('import')) + types.length
  const added = [marking(memoryCopy), marking(memoryFill), grow]
  const replacements = new Map([
    [0xfc0a, [call, ...unsigned(firstAdded)]],
    [0xfc0b, [call, ...unsigned(firstAdded + 1)]],
    [0x40, [call, ...unsigned(firstAdded + 2)]],
    [0x3f, usedPages],
  ])
  const exports = redirected(content('export'), 'wasm_malloc', allocator => {
    return firstAdded + added.push(markingAllocator(allocator)) - 1
  })

  const bodies = new Reader(content('code'))
  const count = Uint8Array.from(unsigned(bodies.number()))
  const code = types.map(type => rewrite(bodies.sized(), parameterCounts[type] ?? 0, replacements))
  const list = (length: number): number[] => [length, ...Array(length).fill(i32)]
  const changed = new Map<number, Uint8Array[]>([
    [sectionIds.export, exports],
    [
      sectionIds.type,
      appended(
        content('type'),
        added.map(({ parameters, results }) => [0x60, ...list(parameters), ...list(results)]),
      ),
    ],
    [
      sectionIds.function,
      appended(
        content('function'),
        added.map((_, at) => unsigned(parameterCounts.length + at)),
      ),
    ],
    [
      sectionIds.code,
      appended(
        Buffer.concat([count, ...code]),
        added.map(it => [...sized([Uint8Array.of(1, 1, i32, ...it.code, end)])]),
      ),
    ],
  ])
  return Buffer.concat([
    wasm.subarray(0, 8),
    ...sections.flatMap(([id, own]) => [Uint8Array.of(id), sized(changed.get(id) ?? [own])]),
  ])
}

function appended(vector: Uint8Array, items: number[][]): Uint8Array[] {
  const reader = new Reader(vector)
  const count = unsigned(reader.number() + items.length)
  return [Uint8Array.from(count), reader.rest(), Uint8Array.from(items.flat())]
}

function redirected(exports: Uint8Array, name: string, to: (from: number) => number): Uint8Array[] {
  const reader = new Reader(exports)
  for (let left = reader.number(); left > 0; left--) {
    const isWanted = Buffer.from(reader.sized()).toString() === name
    reader.byte()
    const before = exports.subarray(0, reader.at)
    const index = reader.number()
    if (isWanted) return [before, Uint8Array.from(unsigned(to(index))), reader.rest()]
  }
  return [exports]
}

function rewrite(
  body: Uint8Array,
  parameters: number,
  replacements: Map<number, number[]>,
): Uint8Array {
  const reader = new Reader(body)
  const groups = reader.number()
  const out = unsigned(groups + addedLocals.length / 2)
  let copied = reader.at
  const copyUpTo = (limit: number): void => {
    while (copied < limit) out.push(body[copied++] as number)
  }
  let locals = parameters
  for (let group = 0; group < groups; group++) {
    locals += reader.number()
    reader.byte()
  }
  copyUpTo(reader.at)
  out.push(...addedLocals)
  const address = unsigned(locals)

  while (!reader.isDone) {
    const start = reader.at
    const code = reader.instruction()
    const replacement = replacements.get(code)
    if (replacement) {
      copyUpTo(start)
      out.push(...replacement)
      copied = reader.at
    } else if (code >= firstStore && code <= lastStore) {
      copyUpTo(start)
      const after = reader.at
      reader.at = start + 1
      reader.number()
      const offset = reader.number()
      reader.at = after
      const value = unsigned(locals + (valueLocals[code - firstStore] as number))
      out.push(set, ...value, tee, ...address)
      if (offset > 0) out.push(...constant(offset), add)
      out.push(...mark, get, ...address, get, ...value)
    }
  }
  copyUpTo(body.length)
  return sized([Uint8Array.from(out)])
}
