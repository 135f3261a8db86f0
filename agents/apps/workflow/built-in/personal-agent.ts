import type { Message } from 'are-agents/agent'
import { StationaryAgent } from './stationary-agent.ts'

/** Keeps a person's profile and agenda, signs their answers, and receives the actors that visit. */
export class PersonalAgent extends StationaryAgent {
  override async serve(message: Message): Promise<void> {
    const { offer: instance } = Object(message.content)
    if (typeof instance !== 'string') return super.serve(message)
    // The actor's word counts for nothing: the work is what the signed acts here say it is.
    const workflow = this.use('workflow')
    const fresh = await workflow.unreceived(instance, message.sender).catch(() => [])
    if (fresh.length > 0) await workflow.receive(instance, message.sender)
    for (const work of fresh) this.emit({ instance, ...work })
    this.reply(message, { performative: 'agree' })
  }
}
