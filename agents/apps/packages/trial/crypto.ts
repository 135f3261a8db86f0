// The part of node:crypto that needs no keys: hashes and random values.
import { type Bytes, buffers, bytesOf } from './bytes.ts'
import { ask } from './host.ts'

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
    this.parts.push(buffers().from(bytesOf(data, encoding)))
    return this
  }

  digest(encoding?: string): Bytes | string {
    const data = buffers().concat(this.parts).toString('base64')
    const key = this.key ? [this.key.toString('base64')] : []
    const text = ask<string>('digest', this.algorithm, data, encoding ?? 'hex', ...key)
    return encoding ? text : buffers().from(text, 'hex')
  }
}

function getRandomValues<View extends ArrayBufferView>(view: View): View {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
  // Packages fill pools of many kilobytes, and each `Math.random` is a call to the host.
  let state = (Math.random() * 2 ** 32) | 1
  for (let at = 0; at < bytes.length; at++) {
    // Marsaglia's xorshift32.
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    bytes[at] = state >>> 24
  }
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
  getHashes: (): string[] => ask('hashNames'),
  createHash: (algorithm: string): Hash => new Hash(algorithm),
  createHmac: (algorithm: string, key: unknown): Hash => new Hash(algorithm, bytesOf(key)),
  randomBytes: (size: number): Bytes => getRandomValues(buffers().alloc(size)),
  randomFillSync: getRandomValues,
}
