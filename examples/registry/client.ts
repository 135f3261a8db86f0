// Registers a service with examples/registry/server.ts, and unregisters it after a while.
//
//   are run examples/registry/client.ts --args '{"server": "registry@lab-1", "service": "printing"}' --wait
import { converse, initiator, type Outcome, RootAgent } from 'are-agents/agent'
import { registration } from './ontology.ts'

const telling = initiator<{
  ontology: typeof registration
  input: { performative: 'register' | 'unregister'; content: string }
  states: { waiting: undefined }
  result: string
}>({
  ontology: registration,
  start(talk, message) {
    talk.send(message)
    talk.enter('waiting')
  },
  states: {
    waiting: {
      timeoutMs: 60_000,
      on: { reply: (talk, { content }) => talk.end(content) },
    },
  },
})

interface Orders {
  server: string
  service: string
  stayMs?: number
}

export default class Client extends RootAgent<Orders> {
  static conversations = { telling }

  start(orders: Orders): void {
    this.state = orders
    const input = { performative: 'register', content: orders.service } as const
    converse(this, telling, { to: orders.server, input, onEnd: 'registered' })
  }

  registered(outcome: Outcome<string>): void {
    if ('error' in outcome) this.finish(outcome.error)
    else this.after(this.state.stayMs ?? 3000, 'leave')
  }

  leave(): void {
    const input = { performative: 'unregister', content: this.state.service } as const
    converse(this, telling, { to: this.state.server, input, onEnd: 'unregistered' })
  }

  unregistered(outcome: Outcome<string>): void {
    this.finish('error' in outcome ? outcome.error : outcome.result)
  }
}
