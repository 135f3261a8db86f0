export const shapeLimits = { depth: 16, values: 200_000 } as const

/** What follows a type byte: a length field of `lengthBytes`, which counts bytes or values. */
type Layout =
  { fixedBytes: number } | { lengthBytes: 1 | 2 | 4; counts: 'bytes' | 'items' | 'pairs' }

const layouts: Record<number, Layout | undefined> = {
  192: { fixedBytes: 0 }, // nil
  194: { fixedBytes: 0 }, // false
  195: { fixedBytes: 0 }, // true
  196: { lengthBytes: 1, counts: 'bytes' }, // bin
  197: { lengthBytes: 2, counts: 'bytes' },
  198: { lengthBytes: 4, counts: 'bytes' },
  202: { fixedBytes: 4 }, // float
  203: { fixedBytes: 8 },
  204: { fixedBytes: 1 }, // uint
  205: { fixedBytes: 2 },
  206: { fixedBytes: 4 },
  208: { fixedBytes: 1 }, // int
  209: { fixedBytes: 2 },
  210: { fixedBytes: 4 },
  217: { lengthBytes: 1, counts: 'bytes' }, // str
  218: { lengthBytes: 2, counts: 'bytes' },
  219: { lengthBytes: 4, counts: 'bytes' },
  220: { lengthBytes: 2, counts: 'items' }, // array
  221: { lengthBytes: 4, counts: 'items' },
  222: { lengthBytes: 2, counts: 'pairs' }, // map
  223: { lengthBytes: 4, counts: 'pairs' },
}

/**
 * Says what is wrong with msgpack bytes, without building any value.
 *
 * msgpackr has no option that turns its extensions off or bounds its work: shared references turn
 * 300 bytes into 100 MB. So extensions, 64-bit integers, deep nesting and floods of tiny values are
 * refused before it sees them.
 */
export function checkShape(
  bytes: Uint8Array,
  maxValues: number = shapeLimits.values,
): string | undefined {
  const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  const enclosing: { remaining: number; isMap: boolean }[] = []
  let current: (typeof enclosing)[number] | undefined = { remaining: 1, isMap: false }
  let at = 0
  for (let values = 1; current; values++) {
    if (values > maxValues) return `it holds more than ${maxValues} values`
    const type = view[at++]
    if (type === undefined) return 'it is cut short'
    const isText = (type >= 0xa0 && type < 0xc0) || (type >= 217 && type <= 219)
    if (current.isMap && current.remaining % 2 === 0 && !isText) return 'a key is not text'
    current.remaining--

    let children = 0
    if (type >= 0x80 && type < 0x90) children = 2 * (type - 0x80)
    else if (type >= 0x90 && type < 0xa0) children = type - 0x90
    else if (type >= 0xa0 && type < 0xc0) at += type - 0xa0
    else if (type >= 0xc0 && type < 0xe0) {
      const layout = layouts[type]
      if (!layout) return `it uses the msgpack type 0x${type.toString(16)}`
      if ('fixedBytes' in layout) at += layout.fixedBytes
      else {
        if (at + layout.lengthBytes > view.length) return 'it is cut short'
        const length = view.readUIntBE(at, layout.lengthBytes)
        at += layout.lengthBytes
        if (layout.counts === 'bytes') at += length
        else children = layout.counts === 'pairs' ? 2 * length : length
      }
    }

    if (children > 0) {
      if (enclosing.push(current) > shapeLimits.depth) {
        return `it is nested more than ${shapeLimits.depth} deep`
      }
      current = { remaining: children, isMap: type < 0x90 || type >= 222 }
    }
    while (current?.remaining === 0) current = enclosing.pop()
  }
  if (at === view.length) return undefined
  return at > view.length ? 'it is cut short' : 'bytes follow its end'
}
