import { Packr } from 'msgpackr'
import { z } from 'zod'
import { checkShape } from './msgpack-shape.ts'
import { Rejection } from './rejection.ts'

const packr = new Packr({
  useRecords: false,
  structuredClone: false,
  moreTypes: false,
  copyBuffers: true,
  // msgpackr writes `undefined` as an extension, and extensions are refused on arrival.
  encodeUndefinedAsNil: true,
  // Its types lack this option.
  ...{ skipValues: [undefined] },
})

export const bytesSchema = z.custom<Uint8Array>(value => value instanceof Uint8Array, 'not bytes')
export const countSchema = z.int().nonnegative()

/** msgpackr never shrinks its buffer, which one large value leaves up to twelve times as large. */
const spareBuffer = { bytes: 2 ** 20, keptMs: 10_000 }
let isShrinkDue = false

function shrinkBuffer(): void {
  isShrinkDue = false
  packr.useBuffer(Buffer.allocUnsafeSlow(spareBuffer.bytes / 16))
}

export function pack(value: unknown): Uint8Array {
  const bytes = packr.pack(value)
  if (bytes.length > spareBuffer.bytes && !isShrinkDue) {
    isShrinkDue = true
    setTimeout(shrinkBuffer, spareBuffer.keptMs).unref()
  }
  return bytes
}

/** Only for bytes that this peer packed itself. */
export function unpackTrusted(bytes: Uint8Array): unknown {
  return packr.unpack(bytes)
}

/** Decodes bytes from outside. `what` names them in the rejection, as in "The launch". */
export function unpack<T>(
  bytes: Uint8Array,
  schema: z.ZodType<T>,
  what: string,
  maxValues?: number,
): T {
  const fault = checkShape(bytes, maxValues)
  if (fault) throw new Rejection(`${what} is malformed: ${fault}.`)
  return conform(packr.unpack(bytes), schema, what)
}

/** Compiling a schema takes a moment, so only those in use pay for it. */
const compiled = new WeakMap<z.ZodType, z.ZodType>()

export function conform<T>(value: unknown, schema: z.ZodType<T>, what: string): T {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema))
  const parsed = (compiled.get(schema) as z.ZodType<T>).safeParse(value)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const where = issue?.path.length ? ` at ${z.core.toDotPath(issue.path)}` : ''
  throw new Rejection(`${what} is malformed${where}: ${issue?.message}.`)
}
