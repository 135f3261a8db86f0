// QuickJS has the standard base64 methods and Node 20 has Buffer. Both are native, and a loop in
// JavaScript would take a second for each MiB in the sandbox.
interface Engine {
  Uint8Array: { fromBase64?(text: string): Uint8Array }
  Buffer: {
    from(text: string, encoding: 'base64'): Uint8Array
    from(bytes: Uint8Array): { toString(encoding: 'base64'): string }
  }
}

const engine = globalThis as unknown as Engine

export function toBase64(bytes: Uint8Array & { toBase64?(): string }): string {
  return bytes.toBase64?.() ?? engine.Buffer.from(bytes).toString('base64')
}

export function fromBase64(text: string): Uint8Array {
  return engine.Uint8Array.fromBase64?.(text) ?? new Uint8Array(engine.Buffer.from(text, 'base64'))
}
