import type { Message, RootAgent } from 'are-agents/agent'
import type { TaclOutcome, TaclRequest } from '../formats/tacl/reply.ts'

declare module 'are-agents/agent' {
  interface Services {
    tacl: {
      answer(request: TaclRequest): TaclOutcome
      /** Stores what the message just answered has told. */
      keep(): void
    }
  }
}

/** A text's own marks say whether it tells or asks. `request` is what `this.ask` sends. */
const performatives = ['tell', 'ask', 'untell', 'request']

export function isTacl(message: Message): message is Message<string> {
  return typeof message.content === 'string' && performatives.includes(message.performative)
}

export async function answerTacl(
  agent: RootAgent<unknown>,
  message: Message<string>,
): Promise<void> {
  const { sender, owner, level, loweredBy, performative, content: text } = message
  const knowledge = agent.use('tacl')
  const outcome = await knowledge.answer({ sender, owner, level, loweredBy, performative, text })
  await knowledge.keep()
  agent.reply(message, outcome)
}
