// The part of node:crypto that needs no keys: hashes and random values.
import { ask } from './host.ts'

interface Bytes extends Uint8Array {
  toString(encoding?: string): string
}

declare const Buffer: {
  from(data: unknown, encodingOrOffset?: unknown, length?: number): Bytes
  alloc(size: number): Bytes
  concat(parts: Bytes[]): Bytes
}

function bytesOf(data: unknown, encoding?: string): Bytes {
  if (typeof data === 'string') return Buffer.from(data, encoding)
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength)
  throw new TypeError('The data must be a string or bytes.')
}

class Hash {
  private readonly parts: Bytes[] = []

  constructor(
    private readonly algorithm: string,
    private readonly key?: Bytes,
  ) {
    // An unknown algorithm throws here, as in Node.
    ask('digest', algorithm, '', 'hex')
  }

  update(data: unknown, encoding?: string): this {
    this.parts.push(Buffer.from(bytesOf(data, encoding)))
    return this
  }

  digest(encoding?: string): Bytes | string {
    const data = Buffer.concat(this.parts).toString('base64')
    const key = this.key ? [this.key.toString('base64')] : []
    const text = ask<string>('digest', this.algorithm, data, encoding ?? 'hex', ...key)
    return encoding ? text : Buffer.from(text, 'hex')
  }
}

function getRandomValues<View extends ArrayBufferView>(view: View): View {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
  for (let at = 0; at < bytes.length; at++) bytes[at] = Math.random() * 256
  return view
}

function randomUUID(): string {
  return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () =>
    Math.floor(Math.random() * 16).toString(16),
  )
}

export const webcrypto = { getRandomValues, randomUUID }

export const nodeCrypto = {
  ...webcrypto,
  webcrypto,
  createHash: (algorithm: string): Hash => new Hash(algorithm),
  createHmac: (algorithm: string, key: unknown): Hash => new Hash(algorithm, bytesOf(key)),
  randomBytes: (size: number): Bytes => getRandomValues(Buffer.alloc(size)),
  randomFillSync: getRandomValues,
}
