// Greps a shared folder on every member, and brings home only the matching lines.
//   on each peer:  are share logs /var/log
//   on any:        are run grep-logs.ts --args '{contains: "timeout", ignoreCase: true}' --wait
import {
  type Cursor,
  type LineFilter,
  type MoveFailure,
  RootAgent,
  type TextOptions,
} from 'are-agents/agent'

/** Add `encoding: "latin1"` for files that are not UTF-8. They are otherwise named in `missed`. */
type Args = LineFilter & TextOptions & { share?: string; limit?: number }

/** A folder to list or a file to read, and how far that has come. */
type Task =
  | { kind: 'folder'; path: string; after?: string | undefined }
  | { kind: 'file'; path: string; cursor?: Cursor; lastMatch?: number }

type State = {
  share: string
  filter: LineFilter & TextOptions
  limit: number
  peers: string[]
  tasks: Task[]
  matches: { peer: string; file: string; line: number; text: string }[]
  searched: string[]
  missed: { peer: string; file?: string; reason: string }[]
}

const most = { matches: 5000, textChars: 500, missed: 200, callsPerTurn: 8 }
const packed = /\.(xz|bz2|zst|zip|journal)$/

export default class GrepLogs extends RootAgent<State> {
  start({ share = 'logs', limit = 1000, ...filter }: Args = {}): void {
    const { contains, pattern } = filter
    if (!contains && !pattern) {
      throw new Error(`Say what to look for: --args '{contains: "text"}' or '{pattern: "a|b"}'.`)
    }
    // A mistake in the pattern should show now, and not once for each file.
    if (pattern) new RegExp(pattern)
    // A guest could read the lines that were found at the members.
    const peers = this.peers({ all: true }).filter(peer => !peer.guest)
    this.state = {
      share,
      filter,
      limit: Math.min(limit, most.matches),
      peers: peers.filter(peer => peer.reachable).map(peer => peer.name),
      tasks: [],
      matches: [],
      searched: [],
      missed: peers
        .filter(peer => !peer.reachable)
        .map(peer => ({ peer: peer.name, reason: 'It cannot be reached.' })),
    }
    this.onward()
  }

  async arrive(): Promise<void> {
    const { share, searched, tasks } = this.state
    try {
      const shares = await this.use('files').shares()
      if (!shares.includes(share)) throw new Error(`It shares no "${share}" with this agent.`)
      searched.push(this.here.name)
      tasks.push({ kind: 'folder', path: '' })
    } catch (error) {
      this.miss(error)
    }
    await this.search()
  }

  /** A few pages in each turn, so that a file of any size fits, and a restart loses little. */
  async search(): Promise<void> {
    for (let calls = 0; calls < most.callsPerTurn; calls++) {
      const task = this.state.tasks.pop()
      if (!task || this.isFull()) return this.onward()
      try {
        await (task.kind === 'folder' ? this.list(task) : this.grep(task))
      } catch (error) {
        this.miss(error, task.path)
      }
    }
    this.after(0, 'search')
  }

  async list({ path, after }: Task & { kind: 'folder' }): Promise<void> {
    const { share, tasks } = this.state
    const { entries, next } = await this.use('files').list(share, path, { after })
    if (next) tasks.push({ kind: 'folder', path, after: next })
    for (const { name, kind, isLink } of entries.reverse()) {
      // A link leads to something that is searched under its own name.
      if (!isLink && !packed.test(name)) tasks.push({ kind, path: path ? `${path}/${name}` : name })
    }
  }

  async grep(task: Task & { kind: 'file' }): Promise<void> {
    const { share, filter, tasks, matches } = this.state
    const page = await this.use('files').lines(share, task.path, { ...filter, cursor: task.cursor })
    for (const { number, text } of page.unfinished
      ? [...page.lines, page.unfinished]
      : page.lines) {
      // Several pieces of one very long line may match.
      if (number === task.lastMatch) continue
      task.lastMatch = number
      const match = { peer: this.here.name, file: task.path, line: number }
      matches.push({ ...match, text: text.slice(0, most.textChars) })
    }
    if (page.gap) this.miss('It was rotated during the search.', task.path)
    if (page.more) tasks.push({ ...task, cursor: page.cursor })
  }

  onMoveFailed({ peer, reason }: MoveFailure): void {
    this.state.missed.push({ peer, reason })
    this.onward()
  }

  onward(): void {
    const { peers, matches, limit, searched, missed } = this.state
    const next = this.isFull() ? undefined : peers.shift()
    if (next) this.go(next, 'arrive')
    else this.finish({ matches: matches.slice(0, limit), isCut: this.isFull(), searched, missed })
  }

  isFull(): boolean {
    return this.state.matches.length > this.state.limit
  }

  miss(error: unknown, file?: string): void {
    const { missed } = this.state
    const reason = error instanceof Error ? error.message : String(error)
    if (!file) missed.push({ peer: this.here.name, reason })
    else if (missed.length < most.missed) missed.push({ peer: this.here.name, file, reason })
  }
}
