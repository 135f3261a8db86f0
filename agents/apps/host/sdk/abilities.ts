// What a journey's step can do at its host, as calls of the services `files` and `host`.
import type {
  Files,
  FoundFile,
  LineFilter,
  LinePage,
  TextOptions,
  WalkCursor,
  WalkPage,
} from './files.ts'
import type { ExecOptions, ExecResult, FetchInit, FetchResult, SystemFacts } from './host.ts'

export interface WalkOptions {
  /** Told of each file or folder that cannot be read, in place of a throw. The rest goes on. */
  onError?: ((error: Error & { code: string; path: string }, path: string) => unknown) | undefined
}

export interface EachLineFilter extends LineFilter, TextOptions, WalkOptions {}

export interface FoundLine {
  /** From the share's top. */
  path: string
  /** Counts from 1 in each file. */
  number: number
  /** Without its line ending. */
  text: string
}

type Reads = {
  [Name in 'shares' | 'list' | 'stat' | 'read' | 'lines']: (
    ...args: Parameters<Files[Name]>
  ) => Promise<ReturnType<Files[Name]>>
}

/** The host's shares. A path is relative to its share, with `/` between names. */
export interface HostFiles extends Reads {
  /**
   * The lines of all files that match the glob, with gzip files unpacked. The host applies the
   * filter. A file that cannot be read, or has a line over 4 MiB, throws unless there is `onError`.
   */
  eachLine(share: string, glob: string, filter?: EachLineFilter): AsyncIterable<FoundLine>
  /**
   * The files that match the glob (by default all), depth first and in order of name. Wildcards
   * match names with a leading dot too, and `**` follows no link to a folder.
   */
  walk(share: string, glob?: string, options?: WalkOptions): AsyncIterable<FoundFile>
  /** SHA-256, in hex. */
  hash(share: string, path: string): Promise<string>
  /** Makes or replaces a file, whole or not at all, and its folders. Needs `are share --write`. */
  write(share: string, path: string, data: string | Uint8Array): Promise<void>
  /** Removes a file or an empty folder, if it is there. Needs `are share --write`. */
  remove(share: string, path: string): Promise<void>
}

export interface HostResponse extends Omit<FetchResult, 'body' | 'headers'> {
  /** The status is from 200 to 299. */
  ok: boolean
  /** By their names in lower case, or through `get` in any case. */
  headers: Record<string, string> & { get(name: string): string | null }
  /** As UTF-8. */
  text(): Promise<string>
  // biome-ignore lint/suspicious/noExplicitAny: as the standard's `Response` has it.
  json<T = any>(): Promise<T>
  bytes(): Promise<Uint8Array>
}

/** What the host has not granted throws with the code `forbidden`. */
export interface HostAbilities {
  /** The machine's name, load, memory and disks. Any member may ask. */
  system(): Promise<SystemFacts>
  files: HostFiles
  /**
   * Runs a program, with no shell, and waits for its end. A status other than 0 does not throw.
   * Whatever it leaves running is ended. Needs `are allow exec`.
   */
  exec(command: string, args?: string[], options?: ExecOptions): Promise<ExecResult>
  /** Sends an HTTP request from the host. Needs `are allow fetch --origin`, for redirects too. */
  fetch(url: string | { href: string }, init?: FetchInit): Promise<HostResponse>
}

type Call = (service: string, method: string, args: unknown[]) => Promise<unknown>

/** `call` runs a read or a job, without the name of a report method, and gives its value. */
export function hostAbilities(call: Call): HostAbilities {
  const method =
    <Result>(service: string, name: string) =>
    (...args: unknown[]): Promise<Result> =>
      call(service, name, args) as Promise<Result>
  // An operator's own service may have the plain name.
  const host = 'are:host'
  return {
    system: method(host, 'system'),
    exec: method(host, 'exec'),
    async fetch(url, init) {
      const href = typeof url === 'object' ? url?.href : url
      return responseOf((await call(host, 'fetch', [href, init])) as FetchResult)
    },
    files: {
      shares: method('files', 'shares'),
      list: method('files', 'list'),
      stat: method('files', 'stat'),
      read: method('files', 'read'),
      lines: method('files', 'lines'),
      hash: method('files', 'hash'),
      write: method('files', 'write'),
      remove: method('files', 'remove'),
      walk: (share, glob, options) => walk(call, share, glob, options),
      eachLine: (share, glob, filter) => flattened(linePages(call, share, glob, filter)),
    },
  }
}

function responseOf({ body, headers, ...rest }: FetchResult): HostResponse {
  const text = async (): Promise<string> => new TextDecoder().decode(body)
  const byName = new Map(Object.entries(headers))
  // Hidden, so that the headers stay a value that can travel.
  const get = { value: (name: string) => byName.get(name.toLowerCase()) ?? null, enumerable: false }
  return {
    ...rest,
    ok: rest.status >= 200 && rest.status < 300,
    headers: Object.defineProperty(headers, 'get', get) as HostResponse['headers'],
    text,
    json: async () => JSON.parse(await text()),
    bytes: async () => body,
  }
}

async function* walk(
  call: Call,
  share: string,
  glob: string | undefined,
  { onError }: WalkOptions = {},
): AsyncGenerator<FoundFile> {
  let cursor: WalkCursor | undefined
  do {
    const page = (await call('files', 'walk', [share, glob, cursor])) as WalkPage
    for (const entry of page.entries) {
      if ('error' in entry) await report(entry.path, entry.error, onError)
      else yield entry
    }
    cursor = page.cursor
  } while (cursor)
}

async function* linePages(
  call: Call,
  share: string,
  glob: string,
  { onError, ...filter }: EachLineFilter = {},
): AsyncGenerator<FoundLine[]> {
  for await (const { path } of walk(call, share, glob, { onError })) {
    for (let page: LinePage | undefined; !page || page.more; ) {
      const options = { ...filter, cursor: page?.cursor, limit: 10_000, whole: true }
      try {
        page = (await call('files', 'lines', [share, path, options])) as LinePage
      } catch (error) {
        // Any other error, such as a refusal or a wrong filter, is not this file's.
        const { code, message } = error as { code?: string; message: string }
        if (!code || !/^E[A-Z]+$|^conflict$/.test(code)) throw error
        await report(path, { code, message }, onError)
        break
      }
      if (page.gap) {
        const message = `${JSON.stringify(path)} was replaced while it was read.`
        await report(path, { code: 'conflict', message }, onError)
        break
      }
      if (page.unfinished && !page.more) page.lines.push(page.unfinished)
      yield page.lines.map(({ number, text }) => ({ path, number, text }))
    }
  }
}

/** A generator would make several promises for each item, which costs more than reading a line. */
function flattened<T>(pages: AsyncGenerator<T[]>): AsyncIterableIterator<T> {
  let page: T[] = []
  let at = 0
  let turning: Promise<boolean> | undefined
  const turn = async (): Promise<boolean> => {
    try {
      const { done, value } = await pages.next()
      page = value ?? []
      at = 0
      return !done
    } finally {
      turning = undefined
    }
  }
  const end = { done: true, value: undefined } as const
  const items: AsyncIterableIterator<T> = {
    [Symbol.asyncIterator]: () => items,
    next() {
      if (at < page.length) return Promise.resolve({ done: false, value: page[at++] as T })
      turning ??= turn()
      return turning.then(hasMore => (hasMore ? items.next() : end))
    },
    async return() {
      await pages.return(undefined)
      page = []
      return end
    },
  }
  return items
}

function report(
  path: string,
  { code, message }: { code: string; message: string },
  onError: WalkOptions['onError'],
): unknown {
  const error = Object.assign(new Error(message), { name: 'ServiceError', code, path })
  if (!onError) throw error
  return onError(error, path)
}
