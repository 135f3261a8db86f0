import { day, hour, KiB, MiB, minute, second } from '../../limits.ts'

export const fileLimits = {
  pathChars: 4096,
  /** Further calls wait, and each agent's calls run one after another. */
  callsAtOnce: 2,
  /** What a cut-off write or copy has left is removed after this. A copy then starts the file anew. */
  partialMs: 7 * day,
  /** Past this many such files, the oldest is removed. */
  partialFiles: 1000,
  /** Further calls throw. */
  waitingCalls: 1024,
  /** Past this `list` throws, as does a cursor that must look for its file. */
  folderEntries: 200_000,
  /** `next` leads to the rest. */
  defaultPageEntries: 200,
  /** The most that `limit` can be. */
  pageEntries: 1000,
  /** `more` tells of the rest. */
  defaultPageLines: 1000,
  /** The most that `limit` can be. */
  pageLines: 10_000,
  /** A page of lines ends with the line that passes this. */
  pageChars: 512 * KiB,
  /** A line that is longer than these two together comes in pieces. */
  pieceBytes: 64 * KiB,
  /** Holds the longest `contains`. */
  pieceOverlapBytes: KiB,
  /** With a longer `contains` the call throws. */
  containsChars: 256,
  /** Likewise for `pattern`. */
  patternChars: 1024,
  blockBytes: 128 * KiB,
  filteredBlockBytes: MiB,
  /** A page ends after this much reading, however little has passed the filter. */
  scanBytes: 64 * MiB,
  scanMs: second,
  /** For one block. The call then throws. Other reads of shares may wait that long. */
  filterMs: 2 * second,
  filterIdleMs: 15 * second,
  /** A gzip file is refused once it has unpacked to more than both of these. */
  unpackedBytes: 256 * MiB,
  unpackRatio: 500,
  /** Gzip files that are kept open between pages. Any other is unpacked from its start again. */
  gzipReaders: 8,
  gzipIdleMs: minute,
  /** A cursor knows its file by this many bytes at the start, and as many before its place. */
  markBytes: KiB,
  /**
   * How many of a folder's files are tried for a rotated log. Those named like it come first. Past
   * them, the page has `gap`.
   */
  rotatedFiles: 1000,
  rotationAttempts: 3,
  /** A line of `eachLine`. A longer one fails its file with `EFBIG`. */
  wholeLineBytes: 4 * MiB,
  hashBlockBytes: MiB,
  /** A longer glob is refused. */
  globChars: 1024,
  /** The names of folders that walks are in the middle of, kept between pages. */
  walkNames: 500_000,
  walkIdleMs: 5 * minute,
}

export const abilityLimits = {
  /** Commands, requests and writes. Further ones are refused. */
  usesAtOnce: 256,
  /** A write, a command's input or a request's body. A larger one is refused. */
  dataBytes: 4 * MiB,
  /** Of each of a command's two streams. The middle is cut. */
  outputBytes: MiB,
  /** Between SIGTERM and SIGKILL. */
  graceMs: second,
  /** For output that is still in the pipe once a command's programs have ended. */
  drainMs: second,
  watchdogIdleMs: minute,
  /** The most that a timeout can be. Node's timers end at 24.8 days. */
  longestMs: 24 * day,
  /** A longer URL is refused. */
  urlChars: 16 * KiB,
  /** A request with no `timeoutMs` of its own then fails with `ETIMEDOUT`. */
  requestMs: minute,
  /** One more fails the request with `ELOOP`. */
  redirects: 20,
  /** A larger body fails the request with `EFBIG`. */
  responseBytes: 4 * MiB,
}

export const nativeLimits = {
  /** Native steps at one peer. Further ones wait their turn. */
  processes: 8,
  /** From its start, whatever its `timeoutMs`. The step then fails with a `LimitError`. */
  runMs: hour,
  /** Of its heap, and on Linux of its whole process. The step then fails with a `LimitError`. */
  residentBytes: 2048 * MiB,
  /** How often that is looked at. */
  lookEveryMs: 200,
}

/** For each of an operator's own services. */
export const operatorLimits = {
  /** A peer whose service takes longer to load does not start. */
  loadMs: 30 * second,
  /** A read fails after this long, unless its service sets another time. */
  readMs: 10 * second,
  /** The most that it can set. */
  longestReadMs: 25 * second,
  /** Likewise for a job. */
  jobMs: 10 * minute,
  longestJobMs: 7 * day,
  /** How long its thread has to answer, once a call has been given up. */
  stuckMs: 2 * second,
  /** Between SIGTERM and SIGKILL, for a program that an earlier attempt of a job has left. */
  programGraceMs: 5 * second,
  /** Further calls throw. */
  callsAtOnce: 256,
  /** Past this its open calls fail, and its thread starts again. */
  heapMiB: 512,
}
