export { CLAgent } from './cl-agent.ts'
export { CRAgent } from './cr-agent.ts'
export { DLAgent } from './dl-agent.ts'
