import type { Message, RootAgent } from 'are-agents/agent'

/** To answer one of these could start an exchange without end. */
export function isComplaint({ performative }: Message): boolean {
  return ['failure', 'refuse', 'not-understood', 'sorry'].includes(performative)
}

export function refuse(
  agent: Pick<RootAgent, 'reply'>,
  message: Message,
  code: string,
  reason: string,
): void {
  agent.reply(message, { performative: 'refuse', content: { code, reason } })
}
