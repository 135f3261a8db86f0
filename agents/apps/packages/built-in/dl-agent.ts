import { type Message, type Outcome, RootAgent, type SummaryUpdate } from 'are-agents/agent'
import { route } from './route.ts'
import { search } from './search.ts'
import { undelivered } from './undelivered.ts'

interface State {
  /** The open searches, by their conversations. */
  underWay?: Map<string, string | undefined>
  /** What release 0.1.0 had under way when its peer was upgraded. */
  searches?: Map<string, { request?: Message }>
}

/**
 * The directory library agent, one at each peer. It keeps the summary of who holds what, and sees
 * each search of its user to an end. Findings pass through it, so a large answer burdens no other.
 */
export class DLAgent extends RootAgent<State> {
  static conversations = { search, CRDL: route, undelivered }

  get underWay(): Map<string, string | undefined> {
    this.state.underWay ??= new Map()
    return this.state.underWay
  }

  /** A home of release 0.2.0 may hold an open survey, which ends here. */
  surveyed({ id }: Outcome): void {
    this.underWay.delete(id)
  }

  async record(peer: string, update: SummaryUpdate): Promise<void> {
    try {
      await this.use('directory').record(peer, update)
    } catch (error) {
      this.log(`The summary of ${peer} was ignored.`, error)
    }
  }

  /** This and `deadline` are the timers of release 0.1.0. Its searches end as timed out. */
  silence({ id }: { id: string }): void {
    this.deadline(id)
  }

  deadline(id: string): void {
    const request = this.state.searches?.get(id)?.request
    this.state.searches?.delete(id)
    if (!request) return
    for (const kind of ['timed-out', 'done'])
      this.reply(request, { performative: 'inform', content: { kind } })
  }
}
