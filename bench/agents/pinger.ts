import { type Message, RootAgent } from 'are-agents/agent'

type Args = { at: string; trips: number }

export class Echo extends RootAgent {
  onMessage(message: Message<boolean>): void {
    this.reply(message, { performative: 'inform' })
    if (message.content) this.finish()
  }
}

/** Asks an `Echo` at another peer, one question after the other. The first is not timed. */
export default class Pinger extends RootAgent<{ echo: string; trips: number; startedAt?: number }> {
  start({ at, trips }: Args): void {
    this.state = { echo: this.spawn('Echo', undefined, { at }), trips }
    this.after(300, 'ping')
  }

  ping(): void {
    this.ask(this.state.echo, this.state.trips === 0, 'pong')
  }

  pong(): void {
    this.state.startedAt ??= Date.now()
    if (this.state.trips-- === 0)
      this.finish({ startedAt: this.state.startedAt, endedAt: Date.now() })
    else this.ping()
  }
}
