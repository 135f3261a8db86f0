import { type Message, RootAgent } from 'are-agents/agent'

/** Counts each call in its state, and gives the content back. */
export default class Counter extends RootAgent<{ count: number }> {
  start(): void {
    this.state = { count: 0 }
  }

  onMessage(message: Message): void {
    this.state.count++
    this.reply(message, { performative: 'inform', content: message.content })
  }
}
