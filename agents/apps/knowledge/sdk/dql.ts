// The asker's side of DQL: FIPA's query protocol, once for each bundle.
import { type Initiator, initiator, type Talk } from '../../../sdk/conversations/machine.ts'
import type { ConversationId } from '../../../sdk/conversations/shape.ts'
import type { RootAgent } from '../../../sdk/root-agent.ts'
import type { AnswerBundle, KnowledgeQuery } from './knowledge.ts'

type Querying<Agent> = {
  agent: Agent
  input: KnowledgeQuery
  /** How many answers there were. */
  result: number
  signals: { cancel: undefined }
  states: { asked: Progress; closing: undefined }
}

type Progress = { count: number; isCancelled: boolean }

interface QueryOptions<Agent> {
  /** The next bundle is asked for when this has returned. */
  received(
    query: { id: ConversationId<Querying<Agent>>; agent: Agent },
    bundle: AnswerBundle,
  ): unknown
  /** For each bundle. */
  timeoutMs?: number
}

const cancelled = 'It was cancelled.'

/** Follows a query agent's handles to `none`. An `end`, like a refusal, is an error. */
export function dqlQuery<Agent = RootAgent<unknown>>({
  received,
  timeoutMs,
}: QueryOptions<Agent>): Initiator<Querying<Agent>> {
  async function take(talk: Talk<Querying<Agent>, Progress>, bundle: AnswerBundle): Promise<void> {
    const { answers, continuation, reason = 'The query agent gives no more answers.' } = bundle
    if (talk.data.isCancelled) {
      if (typeof continuation === 'string') return talk.fail(cancelled)
      talk.send({ performative: 'query-ref', content: { ...continuation, bundleSize: 0 } })
      return talk.enter('closing')
    }
    const count = talk.data.count + answers.length
    await received({ id: talk.id, agent: talk.agent }, bundle)
    if (continuation === 'none') return talk.end(count)
    if (continuation === 'end') return talk.fail(reason)
    talk.send({ performative: 'query-ref', content: continuation })
    talk.enter('asked', { count, isCancelled: false })
  }

  return initiator<Querying<Agent>>({
    protocol: 'fipa-query',
    start(talk, query) {
      if (talk.partners.length !== 1)
        throw new TypeError('A query goes to one agent. Start one conversation for each.')
      talk.send({ performative: 'query-ref', content: query })
      talk.enter('asked', { count: 0, isCancelled: false })
    },
    states: {
      asked: {
        timeoutMs,
        on: {
          inform: (talk, { sender, content }) =>
            isBundle(content) ? take(talk, content) : talk.fail(`${sender} sent no answer bundle.`),
        },
        signals: {
          // The handle to give back is in the bundle that is on its way.
          cancel(talk) {
            talk.data.isCancelled = true
          },
        },
      },
      closing: { timeoutMs, on: { inform: talk => talk.fail(cancelled) } },
    },
  })
}

function isBundle(content: unknown): content is AnswerBundle {
  const { answers, continuation } = Object(content)
  const goesOn = typeof continuation?.handle === 'string'
  return Array.isArray(answers) && (goesOn || continuation === 'none' || continuation === 'end')
}
