// TMTA, by which the TMAgent hands a task to the TAAgent. The other side is in `ta-agent.ts`.
import { initiator } from 'are-agents/agent'
import {
  type MiningOutcome,
  miningLimits,
  type Round,
  type ServiceRequest,
} from '../../formats/mining.ts'

export interface Assignment {
  request: ServiceRequest
  /** The `UIAgent`, and the UITM conversation in which it waits. */
  client: string
  ticket: string
  /** Only its owner's tasks change a peer's knowledge. */
  mayLearn: boolean
}

export interface Report {
  outcome: MiningOutcome
  rounds: Round[]
}

export const assigning = initiator<{
  input: Assignment
  states: { waiting: undefined }
  result: Report
}>({
  protocol: 'TMTA',
  start(talk, assignment) {
    talk.send({ performative: 'request', content: assignment })
    talk.enter('waiting')
  },
  states: {
    waiting: {
      timeoutMs: miningLimits.taskMs,
      on: { inform: (talk, { content }) => talk.end(content as Report) },
      timeout(talk) {
        talk.send({ performative: 'cancel' })
        talk.fail(`The task was given up after ${miningLimits.taskMs / 60_000} minutes.`)
      },
    },
  },
})
