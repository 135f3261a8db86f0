import { type Message, RootAgent } from 'are-agents/agent'

type Args = { kind: 'steps' | 'calls'; count: number; startAt?: number }

const value = 'x'.repeat(1024)

export class Callee extends RootAgent {
  onMessage(message: Message<string>): void {
    if (message.performative === 'cancel') this.finish()
    else this.reply(message, { performative: 'inform', content: message.content })
  }
}

/** Takes steps, or calls another agent at its peer, one after the other and with 1 KiB each. */
export default class Caller extends RootAgent<{
  left: number
  callee?: string
  last?: string
  startedAt?: number
}> {
  start({ kind, count, startAt = 0 }: Args): void {
    this.state = { left: count, callee: kind === 'calls' ? this.spawn('Callee') : undefined }
    this.after(Math.max(0, startAt - Date.now()), 'next')
  }

  next(answer?: Message<string>): void {
    const { state } = this
    state.startedAt ??= Date.now()
    state.last = answer?.content ?? value
    if (state.left-- === 0) {
      if (state.callee) this.send(state.callee, { performative: 'cancel' })
      this.finish({ startedAt: state.startedAt, endedAt: Date.now() })
    } else if (state.callee) this.ask(state.callee, value, 'next')
    else this.after(0, 'next')
  }
}
