import { type Message, RootAgent } from 'are-agents/agent'

/** Does with each message what it says. A turn that fails must leave no trace of its number. */
export class Tally extends RootAgent<{ read: number[] }> {
  usedBefore = false

  start() {
    this.state = { read: [] }
  }

  async onMessage(message: Message<[number, string]>) {
    const [number, deed] = message.content
    if (this.usedBefore) throw new Error('A field has outlived its turn.')
    this.usedBefore = true
    this.state.read.push(number)
    if (deed === 'emit') this.emit(number)
    if (deed === 'log') this.log(number)
    if (deed === 'call') await this.use('warehouse').count()
    if (deed === 'wait') await new Promise(resolve => setTimeout(resolve, 0))
    if (deed === 'throw') throw new Error(`${number}`)
    if (deed === 'reject') void Promise.reject(new Error(`${number}`))
    if (deed === 'overgrow') this.state.read.push('x'.repeat(17 << 20) as never)
    if (deed === 'finish') this.finish(this.state.read)
  }

  onError({ event }) {
    this.emit(-event.message.content[0])
  }
}

export default class Caller extends RootAgent {
  start(deeds: string[]) {
    const tally = this.spawn('Tally')
    for (const [at, deed] of [...deeds, 'finish'].entries()) {
      this.send(tally, { performative: 'inform', content: [at + 1, deed] })
    }
    this.finish(tally)
  }
}
