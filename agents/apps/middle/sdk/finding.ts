// A requester's questions to the Matchmakers.
import { localNameOf } from '../../../formats/names.ts'
import { converse } from '../../../sdk/conversations/calls.ts'
import { initiator, type Talk } from '../../../sdk/conversations/machine.ts'
import type { Outcome } from '../../../sdk/conversations/shape.ts'
import { supplied } from '../../../sdk/conversations/supplied.ts'
import type { RootAgent } from '../../../sdk/root-agent.ts'
import type { Deadline } from '../../../sdk/turn-link.ts'
import {
  middleLimits,
  middleProtocols,
  noMiddleAgent,
  type Provider,
  readTimeout,
  readWanted,
  type Wanted,
} from '../formats/offers.ts'
import { checkMethod, fullNames } from './arguments.ts'

export interface FindOptions extends Deadline, Partial<Pick<Wanted, 'where'>> {
  /** The Matchmakers to ask, by full name. The default is all that run. */
  at?: string | readonly string[]
}

export interface Found {
  providers: Provider[]
  /** The Matchmakers that gave no answer. */
  missed: { matchmaker: string; reason: string }[]
}

interface Question {
  wanted: Wanted
  needsOne: boolean
  timeoutMs: number
}

type Gathering = Question & Found & { isAnswered: boolean }

interface Finding {
  input: Question
  states: { gathering: Gathering }
  result: Found | Provider
}

const finding = supplied(
  'are:find',
  initiator<Finding>({
    protocol: middleProtocols.find,
    async start(talk, question) {
      let matchmakers = talk.partners
      if (matchmakers.length === 0) {
        const running = await talk.agent.use('middleAgents').running()
        matchmakers = running.filter(name => localNameOf(name) === 'Matchmaker')
      }
      if (matchmakers.length === 0) return talk.fail(noMiddleAgent('Matchmaker'))
      talk.send({ performative: 'query-ref', content: question.wanted }, matchmakers)
      const gathering = { ...question, providers: [], missed: [], isAnswered: false }
      talk.enter('gathering', gathering, { timeoutMs: question.timeoutMs })
    },
    states: {
      gathering: {
        on: {
          inform(talk, { content }) {
            if (!Array.isArray(content)) return miss(talk, `${talk.partner} gave no list.`)
            const { providers } = talk.data
            const known = new Set(providers.map(({ name }) => name))
            providers.push(...(content as Provider[]).filter(({ name }) => !known.has(name)))
            talk.data.isAnswered = true
            strikeOff(talk)
          },
        },
        failed: miss,
        timeout(talk) {
          for (const matchmaker of talk.partners) {
            const reason = `${matchmaker} did not answer within ${talk.data.timeoutMs} ms.`
            talk.data.missed.push({ matchmaker, reason })
          }
          conclude(talk)
        },
      },
    },
  }),
)

/** Asks the Matchmakers for every provider. `method` is called once, with the id that this returns. */
export function findProviders<Method extends string>(
  agent: RootAgent<unknown> & Record<Method, (outcome: Outcome<Found>) => unknown>,
  capability: string,
  method: Method,
  options: FindOptions = {},
): string {
  return find('findProviders', agent, { ...options, capability, method })
}

/** As `findProviders`, but ends at the first answer that has any, and picks one of them at random. */
export function findProvider<Method extends string>(
  agent: RootAgent<unknown> & Record<Method, (outcome: Outcome<Provider>) => unknown>,
  capability: string,
  method: Method,
  options: FindOptions = {},
): string {
  return find('findProvider', agent, { ...options, capability, method })
}

function find(
  call: 'findProvider' | 'findProviders',
  agent: RootAgent<unknown>,
  given: FindOptions & { capability: string; method: string },
): string {
  const input = {
    wanted: readWanted(given),
    needsOne: call === 'findProvider',
    timeoutMs: readTimeout(given.timeoutMs ?? middleLimits.findMs),
  }
  const onEnd = checkMethod(call, agent, given.method) as never
  return converse(agent, finding, { to: fullNames(call, given.at) ?? [], input, onEnd })
}

function miss(talk: Talk<Finding, Gathering>, reason: string): void {
  talk.data.missed.push({ matchmaker: talk.partner, reason })
  strikeOff(talk)
}

function strikeOff(talk: Talk<Finding, Gathering>): void {
  const { needsOne, providers } = talk.data
  talk.drop()
  if (talk.partners.length === 0 || (needsOne && providers.length > 0)) conclude(talk)
}

function conclude(talk: Talk<Finding, Gathering>): void {
  const { wanted, needsOne, providers, missed, isAnswered } = talk.data
  const reasons = missed.map(({ reason }) => reason)
  const chosen = providers[Math.floor(Math.random() * providers.length)]
  if (!isAnswered) talk.fail(reasons.join(' '))
  else if (!needsOne) talk.end({ providers, missed })
  else if (chosen) talk.end(chosen)
  else talk.fail([`No offer of "${wanted.capability}" fits.`, ...reasons].join(' '))
}
