// A requester's request: to a Front-agent, a Broker, or a provider that a Matchmaker has named.
import { localNameOf } from '../../../formats/names.ts'
import { converse } from '../../../sdk/conversations/calls.ts'
import { initiator } from '../../../sdk/conversations/machine.ts'
import type { Outcome } from '../../../sdk/conversations/shape.ts'
import { supplied } from '../../../sdk/conversations/supplied.ts'
import type { RootAgent } from '../../../sdk/root-agent.ts'
import type { Deadline } from '../../../sdk/turn-link.ts'
import {
  middleProtocols,
  noMiddleAgent,
  readRequest,
  type ServiceRequest,
  type Wanted,
} from '../formats/offers.ts'
import { checkMethod, fullNames } from './arguments.ts'

export type AskOptions = Deadline & Partial<Pick<Wanted, 'where'>>

const mediators = ['FrontAgent', 'Broker']
/** A middle agent knows better why the time ran out, so its word is waited for. */
const lastWordMs = 2000

const asking = supplied(
  'are:ask-for',
  initiator<{
    input: { to: string; request: ServiceRequest }
    states: { waiting: { timeoutMs: number } }
    result: unknown
  }>({
    protocol: middleProtocols.serve,
    async start(talk, { to, request }) {
      const names = mediators.includes(to) ? await talk.agent.use('middleAgents').running() : [to]
      const partner = names.find(name => name === to || localNameOf(name) === to)
      if (partner === undefined) return talk.fail(noMiddleAgent(to))
      const { timeoutMs } = request
      talk.send({ performative: 'request', content: request, expiresInMs: timeoutMs }, partner)
      const waitMs = timeoutMs + (isMediator(partner) ? lastWordMs : 0)
      talk.enter('waiting', { timeoutMs }, { timeoutMs: waitMs })
    },
    states: {
      waiting: {
        on: { agree() {} },
        otherwise: (talk, { content }) => talk.end(content),
        timeout(talk) {
          const { timeoutMs } = talk.data
          // A request that was long on its way would be held past this moment.
          if (isMediator(talk.partner))
            talk.send({ performative: 'cancel', expiresInMs: timeoutMs })
          talk.fail(`${talk.partner} did not answer within ${timeoutMs} ms.`)
        },
      },
    },
  }),
)

/**
 * Has a request served. `to` is `FrontAgent` or `Broker`, for any that runs, or the full name of one
 * or of a provider. `method` is called once, with the id that this returns.
 */
export function askFor<Method extends string>(
  agent: RootAgent<unknown> & Record<Method, (outcome: Outcome<never>) => unknown>,
  to: string,
  capability: string,
  content: unknown,
  method: Method,
  options: AskOptions = {},
): string {
  if (!mediators.includes(to)) fullNames('askFor takes "FrontAgent" or "Broker", or', to ?? '')
  const input = { to, request: readRequest({ ...options, capability, content }) }
  const onEnd = checkMethod('askFor', agent, method) as never
  return converse(agent, asking, { to: [], input, onEnd })
}

function isMediator(name: string): boolean {
  return mediators.includes(localNameOf(name))
}
