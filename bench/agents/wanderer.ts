import { type Message, RootAgent } from 'are-agents/agent'

/** Never ends, never stays for long, and answers every request. */
export default class Wanderer extends RootAgent<{ route: string[]; stayMs: number }> {
  start(args: { route: string[]; stayMs: number }): void {
    this.state = args
    this.arrive()
  }

  arrive(): void {
    this.after(this.state.stayMs, 'leave')
  }

  leave(): void {
    const { route } = this.state
    this.go(route[(route.indexOf(this.here.name) + 1) % route.length] as string, 'arrive')
  }

  onMessage(message: Message): void {
    if (message.performative === 'request') this.reply(message, { performative: 'inform' })
  }
}
