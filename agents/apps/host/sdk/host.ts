import type { JobId } from '../../../sdk/services.ts'

export interface Disk {
  mount: string
  totalBytes: number
  /** What a user other than root can still write. */
  freeBytes: number
}

export interface SystemFacts {
  hostname: string
  /** As Node names them, such as `linux` and `x64`. */
  platform: string
  arch: string
  /** Of the operating system's kernel. */
  release: string
  /** Node's version, such as `20.19.0`. */
  node: string
  /** How many the peer may use. */
  cpus: number
  /** Averages over 1, 5 and 15 minutes. */
  load: number[]
  /** Of the machine. */
  uptimeSeconds: number
  memory: { totalBytes: number; freeBytes: number }
  /** The root first. On Linux the other local disks follow. */
  disks: Disk[]
}

export interface ExecOptions {
  /** The default, and the start of a relative path, is the home folder of the peer's user. */
  cwd?: string | undefined
  /** Added to `PATH`, `HOME`, the locale and a few more. The peer's other variables are withheld. */
  env?: Record<string, string> | undefined
  /** Standard input, which is otherwise empty. */
  input?: string | Uint8Array | undefined
  /** After this long the command is ended, with the error `ETIMEDOUT`. There is none by default. */
  timeoutMs?: number | undefined
}

export interface ExecResult {
  /** The exit status, or 128 plus the number of the signal that ended it. */
  code: number
  /** As UTF-8. Past 1 MiB the middle is replaced by a line such as `[… 5000 bytes were cut …]`. */
  stdout: string
  stderr: string
  /** Such as `SIGKILL`, if one ended it. */
  signal?: string
  isCut?: true
}

export interface FetchInit {
  method?: string | undefined
  headers?: Record<string, string> | [string, string][] | undefined
  body?: string | Uint8Array | undefined
  /** The default is `follow`. Each origin on the way must be granted. */
  redirect?: 'follow' | 'manual' | 'error' | undefined
  /** For all of it, after which the error is `ETIMEDOUT`. The default is a minute. */
  timeoutMs?: number | undefined
}

export interface FetchResult {
  /** After redirects. */
  url: string
  status: number
  statusText: string
  /** By their names in lower case. */
  headers: Record<string, string>
  /** At most 4 MiB. A larger one is the error `EFBIG`. */
  body: Uint8Array
}

/**
 * `exec` and `fetch` are jobs, and need a grant from `are allow`. If the peer stops during a command
 * or a request other than GET, the report has the code `interrupted`, and nothing is repeated.
 */
export interface HostMachine {
  system(): SystemFacts
  exec(
    reportMethod: string,
    command: string,
    args?: string[],
    options?: ExecOptions,
  ): JobId<ExecResult>
  fetch(reportMethod: string, url: string, init?: FetchInit): JobId<FetchResult>
}
