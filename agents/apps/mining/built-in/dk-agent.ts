import { type JobReport, type Outcome, respondent, type Talk } from 'are-agents/agent'
import {
  type Domain,
  type Experience,
  type Knowledge,
  type Lesson,
  meaningLimits,
  type Survey,
  type Topic,
} from '../formats/domains.ts'
import { miningLimits } from '../formats/mining.ts'
import { JobAgent } from './job-agent.ts'
import { knowledgeOf } from './knowledge.ts'
import { type Heard, polling } from './polling.ts'
import { atOtherPeers, isFrom, isFromUser, refusal } from './senders.ts'

/** Of the agent's jobs, so that other peers leave room for its own tasks. */
const mostJobsForOthers = 8

const pooling = polling('DKDK')

interface Inquiry {
  phrases: string[]
  experience: Experience[]
  surveys: Survey[]
  /** This peer's survey, and the others' together. */
  awaited: number
}

interface Advising {
  agent: JobAgent
  states: { surveying: Inquiry }
  signals: { reported: JobReport<unknown>; pooled: Outcome<Heard[]> }
}

/** TADK. The user may ask as the TAAgent does, and teaches where that reports lessons. */
const advising = respondent<Advising>({
  protocol: 'TADK',
  start: {
    async 'query-ref'(talk, message) {
      const { agent } = talk
      if (!isFromUser(message) && !isFrom('TAAgent', message, agent)) return refuse(talk)
      const domains = agent.use('mining-domains')
      const { phrases: asked, traits } = message.content as Topic
      const rewordings = (await domains.experience(asked)).flatMap(known => known.rewordings)
      const phrases = [...new Set([...asked, ...rewordings])].slice(0, meaningLimits.phrases)
      agent.expect(await domains.survey('reported', { phrases, traits }), talk.id)
      const input = {
        performative: 'query-ref',
        content: { phrases, traits },
        timeoutMs: miningLimits.surveyMs,
      }
      talk.converse(pooling, { to: atOtherPeers('DKAgent', agent), input, onEnd: 'pooled' })
      const experience = await domains.experience(phrases)
      talk.enter('surveying', { phrases, experience, surveys: [], awaited: 2 })
    },
    async inform(talk, message) {
      if (!isFrom('TAAgent', message, talk.agent)) return refuse(talk)
      const domains = talk.agent.use('mining-domains')
      for (const lesson of message.content as Lesson[]) await domains.learn(lesson)
    },
    async request(talk, message) {
      if (!isFromUser(message)) return refuse(talk)
      await talk.agent.use('mining-domains').teach(message.content as Domain)
      talk.reply({ performative: 'inform' })
    },
  },
  states: {
    surveying: {
      timeoutMs: miningLimits.taskMs,
      signals: {
        reported(talk, report) {
          if ('error' in report) talk.agent.log(report.error)
          else talk.data.surveys.push(report.result as Survey)
          answerIfComplete(talk)
        },
        async pooled(talk, outcome) {
          const domains = talk.agent.use('mining-domains')
          for (const { peer, content } of 'result' in outcome ? outcome.result : []) {
            await domains.screen(content).then(
              survey => talk.data.surveys.push(survey),
              error => talk.agent.log(`The survey of ${peer} was ignored.`, error),
            )
          }
          answerIfComplete(talk)
        },
      },
    },
  },
})

/** Another member learns what this warehouse holds, and nothing that was taught or learnt here. */
const contributing = respondent<{
  agent: JobAgent
  states: { surveying: undefined }
  signals: { reported: JobReport<unknown> }
}>({
  protocol: 'DKDK',
  start: {
    async 'query-ref'(talk, { level, content }) {
      const { agent } = talk
      if (level === 'guest') return talk.reply(refusal(`${agent.name} answers members only.`))
      if (agent.state.jobs.size >= mostJobsForOthers)
        return talk.reply(refusal(`${agent.name} is busy.`))
      agent.expect(await agent.use('mining-domains').survey('reported', content as Topic), talk.id)
      talk.enter('surveying')
    },
  },
  states: {
    surveying: {
      timeoutMs: miningLimits.surveyMs,
      signals: {
        reported(talk, report) {
          if ('error' in report) talk.reply(refusal(report.error))
          else talk.reply({ performative: 'inform', content: report.result })
          talk.end()
        },
      },
    },
  },
})

/** The domain knowledge agent. It says what words mean in terms of the network's packages. */
export class DKAgent extends JobAgent {
  static conversations = { advising, contributing, pooling }
}

function answerIfComplete(talk: Talk<Advising, Inquiry>): void {
  if (--talk.data.awaited > 0) return
  const { phrases, experience, surveys } = talk.data
  const content: Knowledge = knowledgeOf(phrases, experience, surveys)
  talk.reply({ performative: 'inform', content })
  talk.end()
}

function refuse(talk: Talk<Advising>): void {
  talk.reply(refusal(`${talk.agent.name} serves its own peer only. Ask your own.`))
}
