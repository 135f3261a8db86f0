export { QueryAgent } from './query-agent.ts'
