// As much of WebAssembly's binary format as it takes to walk a module's code.

export const sectionIds = { type: 1, import: 2, function: 3, export: 7, code: 10 } as const

export class Reader {
  at = 0

  constructor(readonly bytes: Uint8Array) {}

  get isDone(): boolean {
    return this.at >= this.bytes.length
  }

  byte(): number {
    return this.bytes[this.at++] as number
  }

  /** An unsigned LEB128. It also passes over a signed one. */
  number(): number {
    let value = 0
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte()
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
  }

  /** Bytes that their count precedes. */
  sized(): Uint8Array {
    const length = this.number()
    this.at += length
    return this.bytes.subarray(this.at - length, this.at)
  }

  rest(): Uint8Array {
    return this.bytes.subarray(this.at)
  }

  /** Passes over one instruction. Gives its opcode, with that of a 0xfc one as 0xfc00 and more. */
  instruction(): number {
    const first = this.byte()
    const code = first === 0xfc ? 0xfc00 + this.number() : first
    let numbers = immediates.get(code)
    if (numbers === undefined) throw new Error(`The opcode 0x${code.toString(16)} is not known.`)
    if (code === 0x0e) numbers += this.number()
    else if (code === 0x43) this.at += 4
    else if (code === 0x44) this.at += 8
    while (numbers-- > 0) this.number()
    return code
  }
}

/** How many numbers follow an opcode. Vectors and atomics are left out, since they write too. */
const immediates = new Map(
  (
    [
      [0x00, 0x01, 0],
      [0x02, 0x04, 1],
      [0x05, 0x05, 0],
      [0x0b, 0x0b, 0],
      [0x0c, 0x0e, 1],
      [0x0f, 0x0f, 0],
      [0x10, 0x10, 1],
      [0x11, 0x11, 2],
      [0x1a, 0x1b, 0],
      [0x20, 0x24, 1],
      [0x28, 0x3e, 2],
      [0x3f, 0x42, 1],
      [0x43, 0xc4, 0],
      [0xfc00, 0xfc07, 0],
      [0xfc0a, 0xfc0a, 2],
      [0xfc0b, 0xfc0b, 1],
    ] as const
  ).flatMap(([first, last, count]) =>
    Array.from({ length: last - first + 1 }, (_, at): [number, number] => [first + at, count]),
  ),
)

export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)]
}

/** The instruction `i32.const`, for a value that is not negative. */
export function constant(value: number): number[] {
  const signed = (rest: number): number[] =>
    rest < 0x40 ? [rest] : [(rest & 0x7f) | 0x80, ...signed(rest >>> 7)]
  return [0x41, ...signed(value)]
}

export function sized(parts: Uint8Array[]): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, 0)
  return Buffer.concat([Uint8Array.from(unsigned(length)), ...parts])
}

export function sectionsOf(wasm: Uint8Array): [id: number, content: Uint8Array][] {
  const reader = new Reader(wasm.subarray(8))
  const sections: [number, Uint8Array][] = []
  while (!reader.isDone) sections.push([reader.byte(), reader.sized()])
  return sections
}

export function parameterCountsIn(typeSection: Uint8Array): number[] {
  const reader = new Reader(typeSection)
  return Array.from({ length: reader.number() }, () => {
    reader.byte()
    const { length } = reader.sized()
    reader.sized()
    return length
  })
}

export function functionCountIn(importSection: Uint8Array): number {
  const reader = new Reader(importSection)
  let count = 0
  for (let left = reader.number(); left > 0; left--) {
    reader.sized()
    reader.sized()
    const kind = reader.byte()
    if (kind === 0) count++
    // A table's or global's type comes first, and the limits of a table or memory may have a maximum.
    if (kind === 1 || kind === 3) reader.byte()
    if ((kind === 1 || kind === 2) && reader.byte() & 1) reader.number()
    reader.number()
  }
  return count
}
