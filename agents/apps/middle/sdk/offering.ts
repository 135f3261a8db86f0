// A provider's side: it keeps its offers listed, and takes the requests that fit one.
import { lowestFirst } from '../../../formats/levels.ts'
import type { Level, Message } from '../../../formats/message.ts'
import { converse, signal } from '../../../sdk/conversations/calls.ts'
import {
  type Initiator,
  initiator,
  respondent,
  type Talk,
} from '../../../sdk/conversations/machine.ts'
import { supplied } from '../../../sdk/conversations/supplied.ts'
import type { RootAgent } from '../../../sdk/root-agent.ts'
import { turnOf } from '../../../sdk/turn-link.ts'
import {
  fits,
  middleLimits,
  middleProtocols,
  noMiddleAgent,
  type OfferTerms,
  readCapability,
  readOffer,
  readRequest,
  type ServiceRequest,
  type Withdrawn,
} from '../formats/offers.ts'
import { checkMethod, fullNames } from './arguments.ts'

export interface OfferOptions extends Partial<Omit<OfferTerms, 'capability'>> {
  /** The middle agents to tell, by full name. The default is all that run, now or later. */
  at?: string | readonly string[]
}

interface Standing {
  terms: OfferTerms
  method: string
  at: string[] | undefined
  /** What has been logged, so that each renewal does not log it again. */
  troubles: string[]
}

interface Offering {
  input: Standing
  states: { standing: Standing }
  signals: { withdraw: string }
}

/** So that one lost renewal does not end a lease. */
const renewalsPerLease = 3
const troublesKept = 8

const offering: Initiator<Offering> = supplied(
  'are:offer',
  initiator<Offering>({
    protocol: middleProtocols.offer,
    async start(talk, standing) {
      const { offersPerAgent } = middleLimits
      if ((await offersOf(talk.agent)).length >= offersPerAgent) {
        throw new RangeError(
          `An agent may have ${offersPerAgent} offers. Withdraw one, or list the variants in one offer's properties.`,
        )
      }
      await renew(talk, standing)
    },
    states: {
      standing: {
        timeout: talk => renew(talk, talk.data),
        failed: (talk, reason) => logOnce(talk.agent, talk.data, reason),
        signals: {
          withdraw(talk, capability) {
            const { terms } = talk.data
            if (terms.capability !== capability) return
            talk.send({ performative: 'cancel', expiresInMs: terms.leaseMs })
            talk.end()
          },
        },
      },
    },
  }),
  ({ method }: Standing) => ({ kind: 'offer', method }),
)

supplied(
  'are:serve',
  respondent<{ agent: RootAgent<unknown> }>({
    protocol: middleProtocols.serve,
    start: {
      async request(talk, message) {
        const { agent } = talk
        let request: ServiceRequest
        try {
          request = readRequest(message.content)
        } catch (error) {
          const content = { reason: (error as Error).message }
          return talk.reply({ performative: 'not-understood', content })
        }
        const standing = (await offersOf(agent)).find(({ terms }) => fits(terms, request))
        if (!standing) {
          const reason = `${agent.name} has no such offer of "${request.capability}".`
          const content: Withdrawn = { reason, withdrawn: true }
          return talk.reply({ performative: 'refuse', content })
        }
        const asked = { ...message, content: request.content, level: levelOf(message) }
        await Reflect.apply(Reflect.get(agent, standing.method), agent, [asked])
      },
    },
  }),
)

/**
 * Offers a capability until the agent withdraws it or ends, wherever it moves. `method` gets each
 * request, and answers with `this.reply`. A second offer of a capability replaces the first.
 */
export function offer<Method extends string>(
  agent: RootAgent<unknown> & Record<Method, (request: Message<never>) => unknown>,
  capability: string,
  method: Method,
  options: OfferOptions = {},
): void {
  const input = {
    terms: readOffer({ ...options, capability }),
    method: checkMethod('offer', agent, method),
    at: fullNames('offer', options.at),
    troubles: [],
  }
  withdraw(agent, capability)
  converse(agent, offering, { to: [], input })
}

/** Takes back the agent's own offer. Requests that it has already taken are still its to answer. */
export function withdraw(agent: RootAgent<unknown>, capability: string): void {
  signal(agent, offering, 'withdraw', readCapability(capability))
}

async function offersOf(agent: RootAgent<unknown>): Promise<Standing[]> {
  return (await turnOf(agent, 'offer').conversations.dataOf(offering)) as Standing[]
}

async function renew(talk: Talk<Offering>, standing: Standing): Promise<void> {
  const { agent } = talk
  const { terms } = standing
  const timeoutMs = terms.leaseMs / renewalsPerLease
  try {
    const to = standing.at ?? (await agent.use('middleAgents').running())
    if (to.length === 0) logOnce(agent, standing, noMiddleAgent('middle agent'))
    talk.send({ performative: 'inform', content: terms, expiresInMs: timeoutMs }, to)
  } catch (error) {
    // This peer may deny the service, and the next one allow it.
    logOnce(agent, standing, (error as Error).message)
  }
  talk.enter('standing', standing, { timeoutMs })
}

function logOnce(agent: RootAgent<unknown>, standing: Standing, trouble: string): void {
  if (standing.troubles.includes(trouble)) return
  standing.troubles = [...standing.troubles, trouble].slice(-troublesKept)
  agent.log(`The offer of "${standing.terms.capability}" is not listed everywhere. ${trouble}`)
}

/** No one gains a level by asking through a middle agent. */
function levelOf({ level, content }: Message): Level {
  return lowestFirst.find(other => other === level || other === Object(content).level) ?? level
}
