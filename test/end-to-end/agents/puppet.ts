import { RootAgent } from 'are-agents/agent'

/** Does what each message says, and answers with where it is and what it has noted. */
export default class Puppet extends RootAgent<any> {
  start() {
    this.state = { notes: [] }
  }

  onMessage(message) {
    if (message.performative !== 'request') return
    const order = message.content ?? {}
    if ('note' in order) this.state.notes.push(order.note)
    if (order.failAt === this.here.name) throw new Error(`no good at ${order.failAt}`)
    if ('emit' in order) this.emit(order.emit)
    if ('log' in order) this.log(order.log)
    if ('remindInMs' in order) this.after(order.remindInMs, 'remind')
    if ('go' in order) this.go(order.go, 'arrive', { timeoutMs: 120_000 })
    if ('finish' in order) this.finish(order.finish)
    if (order.checkpoint) this.checkpoint()
    if (order.silent) return
    const content = { at: this.here.name, notes: this.state.notes }
    this.reply(message, { performative: 'inform', content })
  }

  arrive() {
    this.emit(`arrived at ${this.here.name}`)
  }

  remind() {
    this.emit(`reminded at ${this.here.name}`)
  }

  onEnd(reason) {
    this.emit(`${reason} at ${this.here.name}`)
  }
}
