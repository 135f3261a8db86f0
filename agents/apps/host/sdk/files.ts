import type { JobId } from '../../../sdk/services.ts'

export interface FileInfo {
  name: string
  kind: 'file' | 'folder'
  /** 0 for a folder. */
  sizeBytes: number
  /** Milliseconds since 1970, by the host's clock. */
  modifiedAt: number
}

export interface FolderPage {
  /** In order of name. A link shows what it leads to; following links to folders may go in circles. */
  entries: (FileInfo & { isLink: boolean })[]
  /** Give it as `after` for the next page. The last page has none. */
  next?: string
}

export interface Line {
  /** Counts from 1 in each file, or from where `from: 'end'` began. */
  number: number
  /** Where it starts in the file, in bytes. A gzip file counts as unpacked. */
  offset: number
  /** Without its line ending. */
  text: string
  /** A very long line comes in pieces with one `number`. All but the last have this. */
  continues?: true
}

/** A place in a log, which stays good when the log is rotated. Keep it in `this.state` as it is. */
export interface Cursor {
  offset: number
  line: number
  inode: string
  /** How many of the file's first bytes are in `mark`. */
  head: number
  mark: string
  modifiedAt: number
  afterReturn?: boolean | undefined
  isPacked?: boolean | undefined
}

/** A file that is not text in its encoding makes the call throw, with the code `EILSEQ`. */
export interface TextOptions {
  /** As `TextDecoder` names it, such as `latin1`. The default is UTF-8; a byte order mark wins. */
  encoding?: string | undefined
  /** With `false`, malformed bytes are read as U+FFFD instead. */
  fatal?: boolean | undefined
}

/** The host leaves out the lines that fail any of these. */
export interface LineFilter {
  /** Literal text. */
  contains?: string | undefined
  /** The source of a JavaScript regular expression. */
  pattern?: string | undefined
  ignoreCase?: boolean | undefined
}

export interface LineOptions extends LineFilter, TextOptions {
  /** From the page before, of the same path at the same peer. */
  cursor?: Cursor | null | undefined
  /** Where to begin without a cursor. The default is `start`. */
  from?: 'start' | 'end' | undefined
  /** The most lines in the page. The default is 1,000. */
  limit?: number | undefined
  /** No line comes in pieces. One of over 4 MiB throws, with the code `EFBIG`. */
  whole?: boolean | undefined
}

export interface LinePage {
  lines: Line[]
  cursor: Cursor
  /** There is more to read now. A filtered page may be empty, and still have more after it. */
  more: boolean
  /** The name of the file that the lines are from. It is not the path's while a rotated one is read. */
  file: string
  /** A last line that has no line ending yet. The cursor stays before it, so it comes again. */
  unfinished?: Line
  /** The cursor's file is gone or overwritten, so lines may be missing before this page. */
  gap?: true
}

export interface FoundFile extends FileInfo {
  /** From the share's top. */
  path: string
}

/** A place in a walk. Keep it as it is. */
export interface WalkCursor {
  id: string
  after: string[]
}

export interface WalkPage {
  /** Files, and what could not be looked into. A page may be empty, and still have a cursor. */
  entries: (FoundFile | { path: string; error: { code: string; message: string } })[]
  /** Give it with the same glob for the next page. The last page has none. */
  cursor?: WalkCursor
}

export interface Copied {
  files: number
  bytes: number
  /** Links to folders or out of the source, special files, and what belongs to the peer itself. */
  skipped?: { count: number; paths: string[] } | undefined
}

/** A path is relative to its share, with `/` between names. The share itself is `''`. */
export interface Files {
  /** The names of the shares that this agent may read here. */
  shares(): string[]
  list(
    share: string,
    path?: string,
    page?: { after?: string | undefined; limit?: number },
  ): FolderPage
  stat(share: string, path: string): FileInfo
  read(share: string, path: string, range?: { offset?: number; length?: number }): Uint8Array
  lines(share: string, path: string, options?: LineOptions): LinePage
  /** The files that match a glob, such as `logs/*.{log,gz}`, depth first and in order of name. */
  walk(share: string, glob?: string, cursor?: WalkCursor | null): WalkPage
  /** A job, which reports the file's SHA-256 in hex. */
  hash(reportMethod: string, share: string, path: string): JobId<string>
  /** A job that makes or replaces a file, whole or not at all. Needs `are share --write`. */
  write(reportMethod: string, share: string, path: string, data: string | Uint8Array): JobId<void>
  /** A job that removes a file or an empty folder, if it is there. Needs `are share --write`. */
  remove(reportMethod: string, share: string, path: string): JobId<void>
  /**
   * A job that copies a file or a folder as `are cp` does.
   * Both sides are `PEER:SHARE/PATH`, at any peers. Needs `are share --write` at the target.
   */
  copy(reportMethod: string, source: string, target: string): JobId<Copied>
}
