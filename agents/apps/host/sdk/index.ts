import type { Files, TextOptions } from './files.ts'

export type {
  Cursor,
  FileInfo,
  FolderPage,
  Line,
  LineFilter,
  LineOptions,
  LinePage,
  TextOptions,
} from './files.ts'

declare module '../../../sdk/services.ts' {
  interface Services {
    /** The folders that this peer's user has shared, read-only. */
    files: Files
    /** The files that were launched with the agent, and travel with it. */
    resources: {
      list(): { path: string; sizeBytes: number }[]
      read(path: string, range?: { offset?: number; length?: number }): Uint8Array
      text(path: string, options?: TextOptions): string
    }
  }
}
