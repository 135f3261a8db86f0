import { type Initiator, initiator, type Talk } from 'are-agents/agent'
import { homeOf } from '../../../formats/names.ts'

interface Poll {
  input: { performative: string; content: unknown; timeoutMs: number }
  states: { gathering: { answers: Heard[]; endsAt: number } }
  result: Heard[]
}

export interface Heard {
  peer: string
  content: unknown
}

type Gathering = Talk<Poll, Poll['states']['gathering']>

/** How often the silent peers are checked for a lost connection, which ends the wait for them. */
const lookMs = 2000

/** Asks an agent at each of several peers, and ends with the answers that come in time. */
export function polling(protocol: string): Initiator<Poll> {
  return initiator<Poll>({
    protocol,
    start(talk, { timeoutMs, ...draft }) {
      if (talk.partners.length === 0) return talk.end([])
      const endsAt = talk.now + timeoutMs
      talk.send({ ...draft, expiresInMs: timeoutMs, replyBy: endsAt })
      talk.enter('gathering', { answers: [], endsAt }, { timeoutMs: Math.min(timeoutMs, lookMs) })
    },
    states: {
      gathering: {
        timeoutMs: lookMs,
        on: {
          inform(talk, { sender, content }) {
            talk.data.answers.push({ peer: homeOf(sender), content })
            dismiss(talk)
          },
        },
        failed: dismiss,
        timeout(talk) {
          const connected = new Set(talk.agent.peers().map(peer => peer.name))
          for (const partner of talk.partners)
            if (!connected.has(homeOf(partner))) talk.drop(partner)
          if (talk.partners.length === 0 || talk.now >= talk.data.endsAt)
            talk.end(talk.data.answers)
          else talk.enter('gathering', talk.data)
        },
      },
    },
  })
}

function dismiss(talk: Gathering): void {
  talk.drop()
  if (talk.partners.length === 0) talk.end(talk.data.answers)
}
