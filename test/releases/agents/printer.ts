import { offer, RootAgent } from 'are-agents/agent'

export default class Printer extends RootAgent {
  start() {
    offer(this, 'print', 'print', { properties: { paper: 'A4' } })
  }

  print(request) {
    this.reply(request, { performative: 'inform' })
  }
}
