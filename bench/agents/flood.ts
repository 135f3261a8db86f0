import { type Message, RootAgent } from 'are-agents/agent'

type Args = { at: string; messages: number; emits: boolean }

const content = 'x'.repeat(100)
const perTurn = 500

/** Counts each message in its state, in a turn of its own. */
export class Sink extends RootAgent<{ count: number; emits: boolean }> {
  start(emits: boolean): void {
    this.state = { count: 0, emits }
  }

  onMessage(message: Message): void {
    if (this.state.emits) this.emit(this.state.count)
    if (message.performative === 'inform') this.state.count++
    else {
      this.reply(message, { performative: 'inform', content: this.state.count })
      this.finish()
    }
  }
}

/** Mails a `Sink` at another peer. The time ends when the sink says that it has read them all. */
export default class Flood extends RootAgent<{
  sink: string
  messages: number
  sent: number
  startedAt?: number
}> {
  start({ at, messages, emits }: Args): void {
    this.state = { sink: this.spawn('Sink', emits, { at }), messages, sent: 0 }
    this.after(300, 'pour')
  }

  pour(): void {
    const { state } = this
    state.startedAt ??= Date.now()
    const until = Math.min(state.messages, state.sent + perTurn)
    for (; state.sent < until; state.sent++)
      this.send(state.sink, { performative: 'inform', content })
    if (state.sent < state.messages) this.after(0, 'pour')
    else this.ask(state.sink, 'count', 'counted', { timeoutMs: 600_000 })
  }

  counted({ content: count }: Message): void {
    if (count !== this.state.messages) throw new Error(`The sink read ${JSON.stringify(count)}.`)
    this.finish({ startedAt: this.state.startedAt, endedAt: Date.now() })
  }
}
