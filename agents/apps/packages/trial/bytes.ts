// Node's `Buffer`, which loads when it is first used.

export interface Bytes extends Uint8Array {
  toString(encoding?: string): string
}

interface BufferClass {
  from(data: unknown, encodingOrOffset?: unknown, length?: number): Bytes
  alloc(size: number): Bytes
  concat(parts: Bytes[]): Bytes
}

export function buffers(): BufferClass {
  return Reflect.get(globalThis, 'Buffer')
}

export function bytesOf(data: unknown, encoding?: string): Bytes {
  if (typeof data === 'string') return buffers().from(data, encoding)
  if (ArrayBuffer.isView(data)) return buffers().from(data.buffer, data.byteOffset, data.byteLength)
  throw new TypeError('The data must be a string or bytes.')
}
