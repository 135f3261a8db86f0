import { type Message, type Outcome, RootAgent, type SummaryUpdate } from 'are-agents/agent'
import { homeOf } from '../../../formats/names.ts'
import { searchLimits } from '../formats/search.ts'
import { changeNotice } from './mission.ts'
import { route } from './route.ts'
import { search } from './search.ts'
import { converse, respondent, undelivered } from './talking.ts'

interface State {
  /** The open searches and surveys by their conversations, a survey with its peer. */
  underWay?: Map<string, string | undefined>
  /** What release 0.1.0 had under way when its peer was upgraded. */
  searches?: Map<string, { request?: Message }>
}

const notice = respondent<{ agent: DLAgent }>({
  protocol: changeNotice,
  start: {
    async inform(talk, { sender, protocol, content }) {
      if (protocol === changeNotice && sender === `CLAgent@${homeOf(sender)}`)
        await talk.agent.heed(homeOf(sender), Object(content))
    },
  },
})

/**
 * The directory library agent, one at each peer. It keeps the summary of who holds what, and sees
 * each search of its user to an end. Findings pass through it, so a large answer burdens no other.
 */
export class DLAgent extends RootAgent<State> {
  static conversations = { search, CRDL: route, notice, undelivered }

  get underWay(): Map<string, string | undefined> {
    this.state.underWay ??= new Map()
    return this.state.underWay
  }

  /** A notice tells only the last change. If earlier ones were missed, an agent goes to look. */
  async heed(peer: string, update: SummaryUpdate): Promise<void> {
    if (await this.record(peer, update)) return
    const { underWay } = this
    if ([...underWay.values()].includes(peer) || underWay.size >= searchLimits.searches / 2) return
    const timeoutMs = searchLimits.wordsTimeoutMs
    const input = { remaining: [peer], limit: 0, isPatient: false, timeoutMs }
    underWay.set(converse(this, route, { to: [], input, onEnd: 'surveyed' }), peer)
  }

  surveyed({ id }: Outcome): void {
    this.underWay.delete(id)
  }

  /** Returns false if there is more to learn from that peer. */
  async record(peer: string, update: SummaryUpdate): Promise<boolean> {
    const directory = this.use('directory')
    try {
      const isComplete = await directory.completes(peer, update)
      await directory.record(peer, update)
      return isComplete
    } catch (error) {
      this.log(`The summary of ${peer} was ignored.`, error)
      return true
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
