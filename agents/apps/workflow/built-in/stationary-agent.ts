import { type Message, RootAgent } from 'are-agents/agent'
import { isComplaint, refuse } from './mail.ts'
import { answerTacl, isTacl } from './tacl.ts'
import './services.ts'

/** One of a peer's stationary workflow agents. It answers TACL, and the calls of its repertoire. */
export abstract class StationaryAgent<State = Record<string, unknown>> extends RootAgent<State> {
  async onMessage(message: Message): Promise<void> {
    if (isComplaint(message)) return
    if (isTacl(message)) return answerTacl(this, message)
    // A late answer to an `ask`.
    if (message.inReplyTo !== undefined) return
    await this.serve(message)
  }

  async serve(message: Message): Promise<void> {
    const workflow = this.use('workflow')
    const { sender, level, loweredBy } = message
    const weighed = await workflow.weigh(message.content, { sender, level, loweredBy })
    if ('reason' in weighed) return refuse(this, message, weighed.code, weighed.reason)
    if (weighed.plan !== undefined) await workflow.commit(weighed.plan)
    this.reply(message, { performative: 'inform', content: weighed.answer })
  }
}
