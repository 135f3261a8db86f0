import type { DeliveryFailure, Message, TurnFailure } from 'are-agents/agent'
import { homeOf, localNameOf } from '../../../formats/names.ts'
import type { Bulletin } from '../formats/duties.ts'
import { refuse } from './mail.ts'
import { isPaused, keepSetbacks, newWatch, pause, WatchingAgent } from './watching.ts'

interface State {
  /** By peer, the one bulletin that is on its way there. */
  sent: Map<string, { instance: string; upTo?: string }>
}

const localName = 'CommunicationAgent'
const keyOf = (peer: string, instance: string): string => `${peer} ${instance}`

/** Knows who is present, and passes each change to the participants of its instance. */
export class CommunicationAgent extends WatchingAgent<State> {
  start(): Promise<void> {
    this.state = { vigil: newWatch(), sent: new Map() }
    return this.review()
  }

  async seeToDuties(): Promise<void> {
    const workflow = this.use('workflow')
    const { sent } = this.state
    const untold = await workflow.untold()
    keepSetbacks(
      this,
      untold.map(({ peer, instance }) => keyOf(peer, instance)),
    )
    for (const { instance, peer } of untold) {
      if (sent.has(peer) || isPaused(this, keyOf(peer, instance))) continue
      const { upTo, ...bulletin } = await workflow.bulletinFor(instance, peer)
      sent.set(peer, { instance, upTo })
      this.ask(`${localName}@${peer}`, { bulletin }, 'answered')
    }
  }

  override async serve(message: Message): Promise<void> {
    if (localNameOf(message.sender) !== localName) return super.serve(message)
    const outcome = await this.take(Object(message.content).bulletin, homeOf(message.sender))
    if (typeof outcome === 'string') refuse(this, message, 'invalid', outcome)
    else this.reply(message, { performative: 'inform', content: outcome })
  }

  async answered({
    performative,
    sender,
    content,
  }: Message<Bulletin | DeliveryFailure>): Promise<void> {
    const peer = homeOf(performative === 'failure' ? (content as DeliveryFailure).receiver : sender)
    const { instance = '', upTo } = this.state.sent.get(peer) ?? {}
    this.state.sent.delete(peer)
    const answer = content as Bulletin
    const isTaken =
      performative === 'inform' &&
      answer?.instance === instance &&
      typeof (await this.take(answer, peer)) !== 'string' &&
      (upTo === undefined || answer.holds.includes(upTo))
    if (performative === 'refuse') this.log(`${peer} refused news of ${instance}:`, content)
    if (!isTaken) pause(this, keyOf(peer, instance))
    // A later turn, which sees what was just taken.
    this.after(0, 'review')
  }

  /** Returns the answer to a bulletin, or why it is refused. */
  async take(bulletin: unknown, peer: string): Promise<Bulletin | string> {
    const workflow = this.use('workflow')
    const answer = await workflow.answerTo(bulletin, peer).catch(error => String(error.message))
    if (typeof answer !== 'string') await workflow.take(bulletin, peer)
    return answer
  }

  override onError(failure: TurnFailure): void {
    // The turn may have been the one that heard an answer. To send a bulletin twice does no harm.
    if (failure.event.kind === 'message' && failure.event.method) this.state.sent.clear()
    super.onError(failure)
  }
}
