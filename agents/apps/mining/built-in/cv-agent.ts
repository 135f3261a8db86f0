import { type JobReport, respondent, type Talk } from 'are-agents/agent'
import type {
  CheckReport,
  CheckRequest,
  CompositionProgress,
  CompositionReport,
  CompositionRequest,
  Shortfall,
} from '../formats/composition.ts'
import { type MiningNews, miningLimits } from '../formats/mining.ts'
import { JobAgent } from './job-agent.ts'
import { isFrom, refusal } from './senders.ts'

/** With `tellsMissing`, the user hears once what is missing, as soon as the search can say. */
export type Commission = CompositionRequest & { tellsMissing?: boolean }

interface Composing {
  agent: JobAgent
  states: { searching: Commission; checking: undefined }
  signals: { reported: JobReport<unknown> }
}

/** TACV. A `request` has a program searched for, and a `query-if` has a known one validated. */
const composing = respondent<Composing>({
  protocol: 'TACV',
  start: {
    async request(talk, message) {
      if (!isFrom('TAAgent', message, talk.agent)) return refuse(talk)
      const request = message.content as Commission
      await search(talk, request)
      talk.enter('searching', request)
    },
    async 'query-if'(talk, message) {
      if (!isFrom('TAAgent', message, talk.agent)) return refuse(talk)
      const job = await talk.agent
        .use('composer')
        .check('reported', message.content as CheckRequest)
      talk.agent.expect(job, talk.id)
      talk.enter('checking')
    },
  },
  always: { on: { cancel: talk => talk.end() } },
  states: {
    searching: {
      timeoutMs: miningLimits.taskMs,
      signals: {
        async reported(talk, report) {
          if ('error' in report) return answer(talk, 'failure', { reason: report.error })
          const slice = report.result as CompositionReport
          if ('outcome' in slice) {
            if (slice.outcome.kind === 'none') tellMissing(talk, slice.outcome)
            return answer(talk, 'inform', slice)
          }
          tellMissing(talk, slice.progress.shortfall)
          talk.reply({ performative: 'progress', content: statusOf(slice.progress) })
          await search(talk, { ...talk.data, cursor: slice.cursor })
        },
      },
    },
    checking: {
      timeoutMs: miningLimits.taskMs,
      signals: {
        reported(talk, report) {
          const verdict = 'error' in report ? { fits: false, reason: report.error } : report.result
          answer(talk, 'inform', verdict as CheckReport)
        },
      },
    },
  },
})

/** The composing and validating agent. Package code runs in the `composer` service's sandboxes. */
export class CVAgent extends JobAgent {
  static conversations = { composing }
}

async function search(talk: Talk<Composing>, request: CompositionRequest): Promise<void> {
  talk.agent.expect(await talk.agent.use('composer').search('reported', request), talk.id)
}

function tellMissing(talk: Talk<Composing, Commission>, shortfall: Shortfall | undefined): void {
  if (!shortfall || !talk.data.tellsMissing) return
  talk.data.tellsMissing = false
  const missing = shortfall.missing.flatMap(at => talk.data.parts[at]?.words ?? [])
  const content: MiningNews = { kind: 'missing', missing, closest: shortfall.closest?.expression }
  talk.reply({ performative: 'progress', content })
}

function answer(talk: Talk<Composing>, performative: string, content: unknown): void {
  talk.reply({ performative, content })
  talk.end()
}

function refuse(talk: Talk<Composing>): void {
  talk.reply(refusal(`${talk.agent.name} works for its TAAgent. Use the composer service.`))
}

function statusOf(progress: CompositionProgress): MiningNews {
  const { loaded, packages, functions, calls, expression } = progress
  const text =
    loaded < packages
      ? `Loading package ${loaded + 1} of ${packages}`
      : `${calls} calls of ${functions} functions tried`
  return { kind: 'status', text: expression ? `${text}; ${expression} fits` : text }
}
