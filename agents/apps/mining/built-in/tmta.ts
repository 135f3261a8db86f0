// TMTA, by which the TMAgent hands a task to the TAAgent. The other side is in `ta-agent.ts`.
import { initiator, type Talk } from 'are-agents/agent'
import {
  type MiningOutcome,
  miningLimits,
  type Round,
  type ServiceRequest,
} from '../formats/mining.ts'

export interface Assignment {
  request: ServiceRequest
  /** The `UIAgent`, and the UITM conversation in which it waits. */
  client: string
  ticket: string
  /** Only its owner's tasks change a peer's knowledge. */
  mayLearn: boolean
  /** The owner who asked, and whose credits the work costs. */
  payer: string
}

export interface Report {
  outcome: MiningOutcome
  rounds: Round[]
}

interface Assigner {
  input: Assignment
  states: { waiting: undefined }
  signals: { cancel: string }
  result: Report
}

export const assigning = initiator<Assigner>({
  protocol: 'TMTA',
  start(talk, assignment) {
    talk.send({ performative: 'request', content: assignment })
    talk.enter('waiting')
  },
  states: {
    waiting: {
      timeoutMs: miningLimits.taskMs,
      on: { inform: (talk, { content }) => talk.end(content as Report) },
      timeout: talk =>
        callOff(talk, `The task was given up after ${miningLimits.taskMs / 60_000} minutes.`),
      signals: { cancel: callOff },
    },
  },
})

function callOff(talk: Talk<Assigner>, reason: string): void {
  talk.send({ performative: 'cancel' })
  talk.fail(reason)
}
