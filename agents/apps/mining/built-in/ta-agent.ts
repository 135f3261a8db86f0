import { type Outcome, RootAgent, respondent, type Talk } from 'are-agents/agent'
import { type Answer, miningLimits } from '../formats/mining.ts'
import { type Analysis, analysisOf, type Move, type Next } from './analysis.ts'
import { advisers } from './consulting.ts'
import { isFrom, messageOf, neighbour, refusal } from './senders.ts'
import { answered, begin, heard } from './stages.ts'
import type { Assignment, Report } from './tmta.ts'
import { received } from './tracing.ts'
import { informing } from './uita.ts'

interface Task {
  analysis: Analysis
  mayLearn: boolean
  payer: string
  /** The UITA conversation. */
  audience: typeof informing.id
  conversationId: string
}

interface Consultation {
  id: typeof advisers.CVAgent.id
  next: Next
  /** Absent for the CVAgent, whose sandboxes charge for themselves. */
  chargedFrom?: number | undefined
}

interface Analysing {
  states: { consulting: Task & { consultation: Consultation }; asking: Task }
  signals: { heard: Outcome; answered: Answer }
}

/** TMTA. It carries out the moves that `stages.ts` decides on. */
const analysing = respondent<Analysing>({
  protocol: 'TMTA',
  start: {
    request(talk, message) {
      if (!isFrom('TMAgent', message, talk.agent))
        return talk.reply(refusal(`${talk.agent.name} takes its tasks from its TMAgent.`))
      const { request, client, ticket, mayLearn, payer } = message.content as Assignment
      const input = { ticket, isTraced: request.isTraced }
      const audience = talk.converse(informing, { to: client, input })
      talk.signal(audience, 'tell', received(message))
      const { conversationId = '' } = message
      const task = { analysis: analysisOf(request), mayLearn, payer, audience, conversationId }
      make(talk, task, begin(task.analysis))
    },
  },
  always: {
    on: { cancel: talk => close(talk, talk.data) },
    failed: talk => close(talk, talk.data),
    timeout: talk => close(talk, talk.data),
  },
  states: {
    consulting: {
      timeoutMs: miningLimits.taskMs,
      on: {
        async cancel(talk) {
          const { consultation } = talk.data
          talk.signal(consultation.id, 'cancel')
          await charge(talk, talk.data, consultation)
          close(talk, talk.data)
        },
      },
      signals: {
        async heard(talk, outcome) {
          const { consultation, ...task } = talk.data
          await charge(talk, task, consultation)
          make(talk, task, moveAfter(outcome, consultation.next, task.analysis))
        },
      },
    },
    asking: {
      timeoutMs: miningLimits.taskMs,
      signals: {
        async answered(talk, { example, words }) {
          const { analysis } = talk.data
          const examples = example ? [...analysis.request.examples, example] : []
          const screening = talk.agent.use('mining-tasks').screen({ ...analysis.request, examples })
          const answer = await screening.then(
            () => ({ example, words: words && String(words).slice(0, miningLimits.answerChars) }),
            () => ({}),
          )
          make(talk, talk.data, answered(analysis, answer))
        },
      },
    },
  },
})

/** The task analysis agent. It divides a request into functions, and has them found and composed. */
export class TAAgent extends RootAgent {
  static conversations = { analysing, informing, ...advisers }
}

/** A turn that threw would leave the user waiting until the task's time is up. */
function moveAfter(outcome: Outcome, next: Next, analysis: Analysis): Move {
  try {
    if ('error' in outcome) throw new Error(outcome.error)
    return heard[next](analysis, outcome.result as never)
  } catch (error) {
    return { outcome: { kind: 'failed', reason: messageOf(error) }, lessons: [] }
  }
}

function make(talk: Talk<Analysing>, task: Task, move: Move): void {
  const { agent } = talk
  const { audience, analysis, conversationId } = task
  if (move.step) talk.signal(audience, 'tell', { kind: 'step', text: move.step })
  if ('question' in move) {
    talk.signal(audience, 'ask', { question: move.question, asker: talk.id })
    talk.enter('asking', task)
  } else if ('to' in move) {
    const { to, performative, next } = move
    const isComposing = to === 'CVAgent'
    const content = isComposing ? { ...move.content, payer: task.payer } : move.content
    const input = { performative, content, audience }
    const id = talk.converse(advisers[to], { to: neighbour(to, agent), input, onEnd: 'heard' })
    const chargedFrom = isComposing ? undefined : talk.now
    talk.enter('consulting', { ...task, consultation: { id, next, chargedFrom } })
  } else {
    if (task.mayLearn && move.lessons.length > 0) {
      const draft = { performative: 'inform', protocol: 'TADK', content: move.lessons }
      agent.send(neighbour('DKAgent', agent), draft)
    }
    const content: Report = { outcome: move.outcome, rounds: analysis.rounds }
    const draft = { performative: 'inform', content, protocol: 'TMTA', conversationId }
    talk.reply(draft)
    talk.signal(
      audience,
      'tell',
      received({ ...draft, sender: agent.name, receivers: talk.partners }),
    )
    close(talk, task)
  }
}

/** Searches go out in the name of this peer's owner, so the asker pays here for their time. */
async function charge(
  { agent, now }: Talk<Analysing>,
  { payer }: Task,
  { chargedFrom }: Consultation,
): Promise<void> {
  if (chargedFrom === undefined) return
  const ms = Math.min(Math.max(0, now - chargedFrom), miningLimits.chargedMs)
  await agent.use('mining-tasks').charge(payer, ms)
}

function close(talk: Talk<Analysing>, { audience }: Task): void {
  talk.signal(audience, 'close')
  talk.end()
}
