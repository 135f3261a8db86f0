// What a release wrote, for every later one to open. The keys in it belong to nothing else.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { create, extract } from 'tar'

export const peerNames = ['a', 'b', 'c'] as const

export interface Contents {
  writtenAt: string
  /** What each story noted for its check, by the story's name. */
  stories: Record<string, any>
}

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url))

export class Fixture {
  constructor(readonly release: string) {}

  static all(): Fixture[] {
    return readdirSync(fixtures).map(release => new Fixture(release))
  }

  get contents(): Contents {
    return JSON.parse(readFileSync(this.path('contents.json'), 'utf8'))
  }

  /** What `publicNames` gave in that release. */
  get names(): string[] {
    return readFileSync(this.path('names.txt'), 'utf8').trimEnd().split(/\r?\n/)
  }

  set names(names: string[]) {
    writeFileSync(this.path('names.txt'), `${names.join('\n')}\n`)
  }

  /** Makes a folder for each of `peerNames` in the given one. */
  unpackHomes(folder: string): void {
    extract({ file: this.path('homes.tgz'), cwd: folder, preserveOwner: false, sync: true })
  }

  write(contents: Contents, homes: string): void {
    mkdirSync(this.path(''), { recursive: true })
    writeFileSync(this.path('contents.json'), `${JSON.stringify(contents, undefined, 2)}\n`)
    const packing = { file: this.path('homes.tgz'), cwd: homes, gzip: true, portable: true }
    create({ ...packing, sync: true }, [...peerNames])
  }

  private path(name: string): string {
    return join(fixtures, this.release, name)
  }
}
