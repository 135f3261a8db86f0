// What ARE uses of npm's libraries, which have no current types.

declare module 'npm-registry-fetch' {
  export default function fetch(
    url: string,
    options: object,
  ): Promise<{ body: AsyncIterable<Uint8Array> }>
}

declare module '@npmcli/config' {
  export default class Config {
    constructor(options: object)
    load(): Promise<void>
    get(key: string): unknown
    /** The values of each source, the strongest first. */
    list: Record<string, unknown>[]
  }
}

declare module '@npmcli/config/lib/definitions/index.js' {
  const definitions: object
  export default definitions
}

declare module '@npmcli/package-json' {
  export default class PackageJson {
    fromContent(content: object): this
    normalize(options: { steps: string[] }): Promise<this>
    content: Record<string, unknown>
  }
}
