import { RootAgent } from 'are-agents/agent'

const day = 86_400_000

/** Does what each request says, and notes all that happens to it. It keeps to version 1 of the API. */
export default class Keeper extends RootAgent<any> {
  start(ballastBytes = 0) {
    this.state = {
      notes: [],
      ballast: 'x'.repeat(ballastBytes ?? 0),
      odd: new Map([['set', new Set([new Date(0), 2n ** 70n, Uint8Array.of(7), undefined])]]),
    }
  }

  async onMessage(message) {
    const order = message.content ?? {}
    if (message.performative !== 'request') return this.note(order)
    if (order.hold) {
      this.state.held = message
      return
    }
    if (order.failAt === this.here.name) throw new Error('Not here')
    if ('note' in order) this.note(order.note)
    if ('log' in order) this.log(order.log)
    if ('remindInMs' in order) this.after(order.remindInMs, 'note', `after ${order.remindInMs}`)
    // A reply would tell its home where it has got to.
    if ('go' in order) return this.go(order.go, 'arrive', { timeoutMs: day })
    for (const content of order.inform ?? [])
      this.send(order.to, { performative: 'inform', content })
    if ('ask' in order) this.ask(order.ask, { hold: true }, 'answered', { timeoutMs: day })
    if (order.release) this.reply(this.state.held, { performative: 'inform', content: 'at last' })
    if (order.checkpoint) this.checkpoint()
    if ('seal' in order) this.state.sealed = this.seal(order.seal)
    if (order.finish) this.finish(this.state.sealed ?? this.state.notes)
    const child = order.spawn && this.spawn('default', 0, { at: order.spawn })
    const [date, big, bytes, ...rest] = this.state.odd.get('set')
    const odd = `${date.getTime()} ${big + 1n} ${bytes.at(0)} ${rest.map(String)}`
    const { notes, ballast } = this.state
    const content = { at: this.here.name, notes, odd, ballastBytes: ballast.length, child }
    this.reply(message, { performative: 'inform', content })
  }

  arrive() {
    this.state.notes.push(`arrived at ${this.here.name}`)
  }

  answered(reply) {
    this.note(reply.content)
  }

  note(text) {
    this.state.notes.push(text)
    this.emit(text)
  }
}
