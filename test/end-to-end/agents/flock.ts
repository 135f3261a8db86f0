import { RootAgent } from 'are-agents/agent'

/** Sends many children to one peer together, and finishes once each has written from there. */
export default class Flock extends RootAgent<any> {
  start({ count, peer }) {
    this.state = { count, landed: {} }
    for (let bird = 0; bird < count; bird++) this.spawn('Bird', { peer, parent: this.name })
  }

  onMessage({ sender, content }) {
    this.state.landed[sender] = content
    const places = Object.values(this.state.landed)
    if (places.length === this.state.count) this.finish(places)
  }
}

export class Bird extends RootAgent<any> {
  start(orders) {
    this.state = orders
    this.go(orders.peer, 'land')
  }

  land() {
    this.tell(this.here.name)
  }

  onMoveFailed({ reason }) {
    this.tell(reason)
  }

  private tell(content) {
    this.send(this.state.parent, { performative: 'inform', content })
    this.finish()
  }
}
