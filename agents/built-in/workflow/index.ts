import { type Message, RootAgent } from 'are-agents/agent'
import { answerTacl, isTacl } from './tacl.ts'

export class WorkflowAgent extends RootAgent {
  async onMessage(message: Message): Promise<void> {
    if (isTacl(message)) await answerTacl(this, message)
  }
}
