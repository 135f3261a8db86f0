// The TAAgent's side of TADK, TACR and TACV: a question, any progress, and one answer.
import { type Initiator, initiator } from 'are-agents/agent'
import { type MiningNews, miningLimits } from '../formats/mining.ts'
import { received, sent } from './tracing.ts'
import type { informing } from './uita.ts'

interface Consultation {
  input: { performative: string; content: unknown; audience: typeof informing.id }
  states: { waiting: typeof informing.id }
  signals: { cancel: undefined }
  result: unknown
}

function consulting(protocol: string): Initiator<Consultation> {
  return initiator<Consultation>({
    protocol,
    start(talk, { audience, ...draft }) {
      talk.send(draft)
      talk.signal(audience, 'tell', sent(talk, protocol, draft))
      talk.enter('waiting', audience)
    },
    states: {
      waiting: {
        timeoutMs: miningLimits.taskMs,
        on: {
          progress: (talk, { content }) => talk.signal(talk.data, 'tell', content as MiningNews),
          inform(talk, message) {
            talk.signal(talk.data, 'tell', received(message))
            talk.end(message.content)
          },
        },
        signals: {
          cancel(talk) {
            talk.send({ performative: 'cancel' })
            talk.fail('The task was cancelled.')
          },
        },
      },
    },
  })
}

export const advisers = {
  DKAgent: consulting('TADK'),
  CRAgent: consulting('TACR'),
  CVAgent: consulting('TACV'),
}
