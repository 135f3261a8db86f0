import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { AreError } from '../../../errors.ts'
import type { Home } from '../../../home/layout.ts'

/** One peer, as something for the system to start. */
export interface Job {
  name: string
  home: Home
  command: Command
}

export type Command = [program: string, ...args: string[]]

/** What one kind of system needs in order to start a job by itself. It does no I/O. */
export interface Starter {
  /** The system's own name for the job. */
  id: string
  file: string
  text(): string
  encoding: 'utf8' | 'utf16le'
  /** Each runs once the file is written. */
  enable: Command[]
  /** What to try if those fail. */
  advice: string
  /** Ends a job that keeps failing to start. It may fail itself, if there is none. */
  stop: Command
  start: Command
  /** Runs before the file is deleted. */
  disable: Command[]
  /** Without `command`, or if it fails, the peer starts only at login, and `otherwise` says so. */
  beforeLogin?: { command?: Command; otherwise: string }
}

export function jobFor(home: Home, command: Command): Job {
  const odd = command.find(word => /\p{Cc}/u.test(word))
  if (odd !== undefined) {
    const message = `${JSON.stringify(odd)} holds a control character, which a system's start file cannot carry. Rename it.`
    throw new AreError('invalid', message)
  }
  if (home.folder === join(homedir(), '.are')) return { name: 'are', home, command }
  const words =
    basename(home.folder)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  const mark = createHash('sha256').update(home.folder).digest('hex').slice(0, 8)
  return { name: ['are', ...words].join('-').slice(0, 40).concat('-', mark), home, command }
}
