// UITM as the TMAgent speaks it. INITIAL is its state outside a conversation.
import {
  type Level,
  type Message,
  type Outcome,
  type RootAgent,
  respondent,
  type Talk,
} from 'are-agents/agent'
import { type MiningOutcome, miningLimits, type ServiceRequest } from '../formats/mining.ts'
import { neighbour, refusal } from './senders.ts'
import { type Assignment, assigning, type Report } from './tmta.ts'

export type Admission = { task: number; request: ServiceRequest } | { reason: string }

interface Server {
  agent: Pick<RootAgent, 'here' | 'name' | 'peers'> & {
    admit(request: Message): Promise<Admission>
    begin(task: number): unknown
    close(task: number, report: Report): unknown
  }
  states: {
    READY: { task: number; request: ServiceRequest; level: Level; owner: string }
    PROCESS: { task: number; assignment: typeof assigning.id }
  }
  /** `cancel` comes from this peer's user, and names a task. */
  signals: { done: Outcome<Report>; cancel: number }
}

const byAsker = 'The request was cancelled.'
const byHost = "The task was cancelled by the server's owner."

export const serving = respondent<Server>({
  protocol: 'UITM',
  start: {
    async 'Request-Service'(talk, message) {
      const admission = await talk.agent.admit(message)
      if ('reason' in admission) return talk.reply({ performative: 'NCK', content: admission })
      talk.reply({ performative: 'ACK', content: { task: admission.task } })
      talk.enter('READY', { ...admission, level: message.level, owner: message.owner })
    },
  },
  states: {
    READY: {
      timeoutMs: miningLimits.replyMs,
      on: {
        async RSP(talk, { sender, conversationId = '' }) {
          const { task, request, level, owner } = talk.data
          const input: Assignment = {
            request,
            client: sender,
            ticket: conversationId,
            mayLearn: level === 'owner',
            payer: owner,
          }
          await talk.agent.begin(task)
          const to = neighbour('TAAgent', talk.agent)
          const assignment = talk.converse(assigning, { to, input, onEnd: 'done' })
          talk.enter('PROCESS', { task, assignment })
        },
        cancel: talk => abandon(talk, talk.data.task, byAsker),
      },
      signals: {
        async cancel(talk, task) {
          if (task !== talk.data.task) return
          talk.reply(refusal(byHost))
          await abandon(talk, task, byHost)
        },
      },
      failed: (talk, reason) => abandon(talk, talk.data.task, reason),
      timeout: talk => abandon(talk, talk.data.task, `${talk.partner} sent no RSP.`),
    },
    PROCESS: {
      // TMTA has the deadline.
      timeoutMs: Infinity,
      failed() {},
      on: { cancel: talk => talk.signal(talk.data.assignment, 'cancel', byAsker) },
      signals: {
        cancel(talk, task) {
          if (task === talk.data.task) talk.signal(talk.data.assignment, 'cancel', byHost)
        },
        async done(talk, ended) {
          const report = 'error' in ended ? failure(ended.error) : ended.result
          await talk.agent.close(talk.data.task, report)
          talk.reply({ performative: 'AWAKE', content: report.outcome })
          talk.end()
        },
      },
    },
  },
})

async function abandon(talk: Talk<Server>, task: number, reason: string): Promise<void> {
  await talk.agent.close(task, failure(reason))
  talk.fail(reason)
}

function failure(reason: string): Report {
  const outcome: MiningOutcome = { kind: 'failed', reason }
  return { outcome, rounds: [] }
}
