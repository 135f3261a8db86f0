// The part of `are-agents/agent` that belongs to no application.

export type { DeliveryFailure, Draft, Level, Message } from '../formats/message.ts'
export { every, fail } from './calls.ts'
export { converse, signal } from './conversations/calls.ts'
export {
  type Initiator,
  initiator,
  type Respondent,
  respondent,
  type Talk,
} from './conversations/machine.ts'
export type { Ontology } from './conversations/ontology.ts'
export type { ConversationId, Outcome } from './conversations/shape.ts'
export { step } from './conversations/step.ts'
export type { AgentEvent, ChildEnd, EndReason, MoveFailure, TurnFailure } from './hooks.ts'
export type {
  Again,
  EachOptions,
  Host,
  MapOptions,
  Row,
  Step,
  StepOptions,
  Trip,
} from './journey.ts'
export { contractNet } from './protocols/contract-net.ts'
export type { Duty } from './protocols/duty.ts'
export { fipaQuery, fipaRequest } from './protocols/request.ts'
export { fipaSubscribe } from './protocols/subscribe.ts'
export type { Bid, Tender } from './protocols/tendering.ts'
export { type Peer, RootAgent } from './root-agent.ts'
export { prove } from './rules/backward.ts'
export { explain } from './rules/explain.ts'
export { deduce } from './rules/forward.ts'
export type { Conclusion, Fact, Rule, RuleBase } from './rules/rule.ts'
export type { JobId, JobReport, Service, Services } from './services.ts'
