// Follows a log, across rotations, and emits each new line. Keep one on every machine:
//
//   are share logs /var/log                                # on each
//   are run watcher.ts --at all --group watchers --args '{path: "syslog", contains: "error"}'
//   are events --group watchers --follow
//   are upgrade --group watchers watcher.ts                # after a change
//
// A turn stores its lines and its cursor together, so no crash or upgrade drops or repeats a line.
import { type Cursor, every, type LinePage, RootAgent } from 'are-agents/agent'

interface Settings {
  share: string
  path: string
  contains?: string
  /** `start` also gives the lines that are there already. */
  from: 'start' | 'end'
  everyMs: number
}

type State = Settings & { cursor?: Cursor; problem?: string }

export default class Watcher extends RootAgent<State> {
  static version = 1

  async start(settings?: Partial<Settings>): Promise<void> {
    this.state = { share: 'logs', path: 'app.log', from: 'end', everyMs: 5000, ...settings }
    await this.poll()
  }

  async poll(): Promise<void> {
    const peer = this.here.name
    const page = await this.read()
    if (page?.gap) this.emit({ peer, problem: 'Lines may be missing: a rotated log is gone.' })
    for (const { text } of page?.lines ?? []) this.emit({ peer, text })
    // This starts the wait anew, and the watch goes on even if the next turn fails.
    every(this, this.state.everyMs, 'poll')
    if (page?.more) this.after(0, 'poll')
  }

  async read(): Promise<LinePage | undefined> {
    const { share, path, cursor, contains, from } = this.state
    try {
      const page = await this.use('files').lines(share, path, { cursor, contains, from })
      this.state.cursor = page.cursor
      this.state.problem = undefined
      return page
    } catch (error) {
      const problem = (error as Error).message
      if (problem !== this.state.problem) this.emit({ peer: this.here.name, problem })
      this.state.problem = problem
      // All of a log that appears later is new.
      this.state.from = 'start'
      return undefined
    }
  }
}
