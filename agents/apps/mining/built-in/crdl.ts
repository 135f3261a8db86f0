import { type ConversationId, initiator } from 'are-agents/agent'
import type { Match, Missed, SearchNews, SearchRequest } from '../../packages/formats/search.ts'
import { meaningLimits } from '../formats/domains.ts'
import { type MiningNews, miningLimits } from '../formats/mining.ts'
import { received, sent } from './tracing.ts'

export interface Searched {
  /** Which of the asker's searches it was. */
  at: number
  matches: Match[]
  missed: Missed[]
}

/** The conversation that passes a trace on, if one is wanted. */
type Audience = ConversationId<{ signals: { traced: MiningNews } }> | undefined

/** CRDL. The `DLAgent` plans the itinerary, and sends out the `CRAgent`s that travel. */
export const searching = initiator<{
  input: { at: number; request: SearchRequest; audience: string | undefined }
  states: { waiting: Searched & { audience: Audience } }
  signals: { cancel: undefined }
  result: Searched
}>({
  protocol: 'CRDL',
  start(talk, input) {
    const audience = input.audience as Audience
    const draft = { performative: 'request', content: input.request }
    talk.send(draft)
    if (audience) talk.signal(audience, 'traced', sent(talk, 'CRDL', draft))
    talk.enter('waiting', { at: input.at, matches: [], missed: [], audience })
  },
  states: {
    waiting: {
      timeoutMs: miningLimits.taskMs,
      on: {
        inform(talk, message) {
          const { at, matches, missed, audience } = talk.data
          const news = message.content as SearchNews
          if (news.kind === 'missed') missed.push({ peer: news.peer, reason: news.reason })
          if (news.kind === 'done') talk.end({ at, matches, missed })
          if (news.kind !== 'found' || news.matches.length === 0) return
          // A program cannot depend on a source tree.
          talk.data.matches = best([...matches, ...news.matches.filter(({ tree }) => !tree)])
          if (audience) talk.signal(audience, 'traced', received(message))
        },
      },
      signals: {
        cancel(talk) {
          talk.send({ performative: 'cancel' })
          talk.fail('The search was cancelled.')
        },
      },
    },
  },
})

/** One for each name. */
function best(matches: Match[]): Match[] {
  const seen = new Set<string>()
  return matches
    .sort((one, other) => other.score - one.score || (one.name < other.name ? -1 : 1))
    .filter(({ name }) => !seen.has(name) && seen.add(name))
    .slice(0, meaningLimits.packagesPerPhrase)
}
