import { suppliedAbilities } from '../../../sdk/supplied-abilities.ts'
import { type HostAbilities, hostAbilities } from './abilities.ts'
import type { Files, TextOptions } from './files.ts'
import type { HostMachine } from './host.ts'

export type { EachLineFilter, FoundLine, HostResponse } from './abilities.ts'
export type {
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
}

suppliedAbilities.push(hostAbilities)
