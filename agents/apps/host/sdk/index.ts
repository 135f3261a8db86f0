import { suppliedAbilities, suppliedSteps } from '../../../sdk/supplied-abilities.ts'
import { type HostAbilities, hostAbilities } from './abilities.ts'
import type { Copied, Files, TextOptions } from './files.ts'
import type { HostMachine } from './host.ts'

export type { EachLineFilter, FoundLine, HostResponse } from './abilities.ts'
export type {
  Copied,
  Cursor,
  FileInfo,
  FolderPage,
  FoundFile,
  Line,
  LineFilter,
  LineOptions,
  LinePage,
  TextOptions,
  WalkCursor,
  WalkPage,
} from './files.ts'
export type { ExecOptions, ExecResult, FetchInit, FetchResult, SystemFacts } from './host.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    /** The folders that this peer's user has shared. */
    files: Files
    /** The machine: its facts, and with a grant its commands and HTTP requests. */
    host: HostMachine
    /** The files that were launched with the agent, and travel with it. */
    resources: {
      list(): { path: string; sizeBytes: number }[]
      read(path: string, range?: { offset?: number; length?: number }): Uint8Array
      text(path: string, options?: TextOptions): string
    }
  }
}

declare module '../../../sdk/journey.ts' {
  interface Host extends HostAbilities {}

  interface Trip {
    /**
     * Copies a file or a folder as `are cp` does, straight between any two peers, and goes on after
     * a restart. Both sides are `PEER:SHARE/PATH`. Needs `are share --write` at the target.
     */
    copy(source: string, target: string): Promise<Copied>
  }
}

suppliedAbilities.push(hostAbilities)
suppliedSteps.set('copy', (host, [source, target]: [string, string]) =>
  // An operator's own service may have the plain name.
  host.use('are:files' as 'files').copy(source, target),
)
