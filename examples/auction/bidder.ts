// Bids in the auctions of auctioneer.ts. With `moveTo`, it moves to that peer once it has bid.
//
//   are run examples/auction/bidder.ts --name ann --args '{"purse": 30, "moveTo": "lab-3"}'
import { contractNet, RootAgent } from 'are-agents/agent'
import { auction } from './ontology.ts'

const bidding = contractNet.respondent<{ agent: Bidder; ontology: typeof auction }>({
  ontology: auction,
  bid(call, { content }) {
    const { state } = call.agent
    if (state.purse <= 0 || state.purse < content.reserve) return call.refuse('It is too dear.')
    // The money is put aside, so that another auction cannot have it too.
    call.propose({ price: state.purse })
    state.purse = 0
    if (state.moveTo !== undefined) call.agent.go(state.moveTo, 'arrived')
  },
  perform(duty, { task, proposal }) {
    duty.agent.state.won.push(task.lot)
    duty.inform({ paid: proposal.price, collectedAt: duty.agent.here.name })
  },
  dropped({ agent }, { proposal }) {
    agent.state.purse += proposal.price
  },
})

interface Orders {
  purse: number
  moveTo?: string
}

export default class Bidder extends RootAgent<Orders & { won: string[] }> {
  static conversations = { bidding }

  start(orders: Orders): void {
    this.state = { ...orders, won: [] }
  }

  arrived(): void {
    this.emit(`waiting at ${this.here.name}`)
  }
}
