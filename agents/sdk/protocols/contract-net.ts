// FIPA's contract net protocol.
import type { Initiator, Respondent } from '../conversations/machine.ts'
import type { AgentOf, None } from '../conversations/shape.ts'
import { type BiddingOptions, type BiddingSignals, bidding } from './bidding.ts'
import type { Outgoing, Terms } from './duty.ts'
import { type Tender, type TenderingOptions, tendering } from './tendering.ts'

type Tendering<T> = Initiator<{
  agent: AgentOf<T>
  input: Outgoing<T, 'cfp'>
  result: Tender<T>
  signals: { cancel: undefined }
}>

type Bidding<T> = Respondent<{ signals: BiddingSignals<T> }>

const protocol = 'fipa-contract-net'

export const contractNet = {
  /** Its input is the content of the call for proposals. */
  initiator<T extends Terms = None>(options: TenderingOptions<T>): Tendering<T> {
    return tendering(protocol, options as never) as Tendering<T>
  },
  respondent<T extends Terms = None>(options: BiddingOptions<T>): Bidding<T> {
    return bidding(protocol, options as never) as Bidding<T>
  },
}
