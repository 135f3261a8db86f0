// Sells one lot by sealed bids, over FIPA's contract net. Start some of bidder.ts first.
//
//   are run examples/auction/auctioneer.ts --wait \
//     --args '{"lot": "vase", "reserve": 10, "bidders": ["ann@lab-2", "bob@lab-3"]}'
import { contractNet, converse, type Outcome, RootAgent, type Tender } from 'are-agents/agent'
import { auction } from './ontology.ts'

interface Terms {
  ontology: typeof auction
}

const selling = contractNet.initiator<Terms>({
  ontology: auction,
  timeoutMs: 120_000,
  workTimeoutMs: 120_000,
  choose: (bids, { task }) =>
    bids
      .filter(bid => bid.proposal.price >= task.reserve)
      .sort((one, other) => other.proposal.price - one.proposal.price)
      .slice(0, 1),
})

export default class Auctioneer extends RootAgent {
  static conversations = { selling }

  start({ bidders, ...lot }: { lot: string; reserve: number; bidders: string[] }): void {
    converse(this, selling, { to: bidders, input: lot, onEnd: 'closed' })
  }

  closed(outcome: Outcome<Tender<Terms>>): void {
    this.finish('error' in outcome ? outcome.error : outcome.result)
  }
}
