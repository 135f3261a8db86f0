// `are-agents/globals`: the types of what the sandbox has beyond the language, for `types` in a
// tsconfig.json. What is absent or throws is left out, so that using it is an error.
export {}

declare global {
  /** Writes to the agent's log. */
  var console: Record<
    'log' | 'info' | 'debug' | 'warn' | 'error' | 'trace' | 'dir' | 'table' | 'group' | 'groupEnd',
    (...values: unknown[]) => void
  > & {
    assert(holds: unknown, ...values: unknown[]): void
    count(label?: string): void
    countReset(label?: string): void
  }

  var crypto: {
    /** Fills at most 65,536 bytes. */
    getRandomValues<View extends ArrayBufferView>(view: View): View
    randomUUID(): string
  }

  var performance: { now(): number }

  function atob(base64: string): string
  function btoa(bytes: string): string
  function structuredClone<Value>(value: Value): Value
  function queueMicrotask(callback: () => void): void
  /** Only a step can wait for more than 1 ms. A class has `this.after`, and a body `trip.sleep`. */
  function setTimeout<Args extends unknown[]>(
    callback: (...args: Args) => void,
    delayMs?: number,
    ...args: Args
  ): number
  /** Only in a step. */
  const setInterval: typeof setTimeout
  function clearInterval(id: number | undefined): void
  function clearTimeout(id: number): void

  class TextEncoder {
    readonly encoding: 'utf-8'
    encode(text?: string): Uint8Array
    encodeInto(text: string, destination: Uint8Array): { read: number; written: number }
  }

  class TextDecoder {
    /** It knows UTF-8 and UTF-16. */
    constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean })
    readonly encoding: string
    readonly fatal: boolean
    readonly ignoreBOM: boolean
    decode(bytes?: ArrayBuffer | ArrayBufferView, options?: { stream?: boolean }): string
  }

  class URL {
    constructor(url: string | URL, base?: string | URL)
    static canParse(url: string | URL, base?: string | URL): boolean
    href: string
    readonly origin: string
    protocol: string
    username: string
    password: string
    host: string
    hostname: string
    port: string
    pathname: string
    search: string
    readonly searchParams: URLSearchParams
    hash: string
    toJSON(): string
  }

  class URLSearchParams {
    constructor(init?: string | Record<string, string> | [name: string, value: string][])
    readonly size: number
    append(name: string, value: string): void
    delete(name: string): void
    get(name: string): string | null
    getAll(name: string): string[]
    has(name: string): boolean
    set(name: string, value: string): void
    sort(): void
    forEach(visit: (value: string, name: string) => void): void
    keys(): Iterable<string>
    values(): Iterable<string>
    entries(): Iterable<[name: string, value: string]>
    [Symbol.iterator](): Iterator<[name: string, value: string]>
  }
}
