import { z } from 'zod'
import {
  type MiddleRole,
  middleLimits,
  middleProtocols,
  middleRoles,
  readCapability,
} from '../../../agents/apps/middle/formats/offers.ts'
import { decode, encode } from '../../../agents/formats/state-codec.ts'
import { type Context, operation } from '../../doors/api/operation.ts'
import { within } from '../../doors/api/waiting.ts'
import { AreError, messageOf } from '../../errors.ts'
import type { Received } from '../../kernel/mail/letter.ts'
import { giveOrder } from '../../kernel/management/control.ts'
import { askForRoles } from './running.ts'

const offerSchema = z.object({
  capability: z.string(),
  /** Absent if a Front-agent or Broker of another peer hides it. */
  name: z.string().optional(),
  description: z.string(),
  properties: z.record(z.string(), z.json()),
})

export type Offer = Omit<z.infer<typeof offerSchema>, 'name'> & { provider?: string; at: string }

export interface Offers {
  offers: Offer[]
  middleAgents: string[]
  missed: { peer: string; reason: string }[]
}

const rolesInput = z.object({ roles: z.array(z.enum(middleRoles)).default([...middleRoles]) })

export const services = operation({
  input: z.object({ capability: z.string().optional() }),
  async run(input, context: Context<never>): Promise<Offers> {
    const { core } = context
    const wanted = input.capability === undefined ? undefined : checked(input.capability)
    const isWanted = ({ capability }: Offer): boolean => capability === (wanted ?? capability)
    const found: Offers = { offers: [], middleAgents: [], missed: [] }
    const list = async (role: MiddleRole, peer: string): Promise<void> => {
      const agent = `${role}@${peer}`
      found.middleAgents.push(agent)
      const offers = await offersAt(context, agent)
      if (offers) found.offers.push(...offers.filter(isWanted))
      else found.missed.push({ peer, reason: `${agent} did not list its offers.` })
    }
    const stations = await askForRoles(core, core.members.all())
    for (const { peer, roles } of stations)
      if (!roles) found.missed.push({ peer: peer.name, reason: 'It is not connected.' })
    await Promise.all(
      stations.flatMap(({ peer, roles = [] }) => roles.map(it => list(it, peer.name))),
    )
    found.middleAgents.sort()
    found.offers.sort((one, other) => orderOf(one).localeCompare(orderOf(other)))
    return found
  },
})

export const startServices = operation({
  input: rolesInput,
  run: ({ roles }, { core }) => ({
    agents: core.store.atomically(() => [...new Set(roles)].map(role => core.builtIns.start(role))),
  }),
})

export const stopServices = operation({
  input: rolesInput,
  async run({ roles }, { core }) {
    const agents = [...new Set(roles)]
      .filter(role => core.builtIns.isRunning(role))
      .map(role => `${role}@${core.members.self.name}`)
    await Promise.all(agents.map(agent => giveOrder(core, agent, { kind: 'kill' })))
    return { agents }
  },
})

async function offersAt(
  { core, signal }: Context<never>,
  agent: string,
): Promise<Offer[] | undefined> {
  const answer = Promise.withResolvers<Received>()
  const question = {
    performative: 'query-ref',
    protocol: middleProtocols.list,
    content: encode(undefined),
    expiresInMs: middleLimits.findMs,
  }
  const letter = core.userDesk.send(agent, question, answer.resolve)
  const reply = await within(answer.promise, middleLimits.findMs, signal).finally(letter.close)
  const listed = z.array(offerSchema).safeParse(reply && decode(reply.content))
  return listed.data?.map(({ name, ...offer }) => ({ ...offer, provider: name, at: agent }))
}

function checked(capability: string): string {
  try {
    return readCapability(capability)
  } catch (error) {
    throw new AreError('invalid', messageOf(error))
  }
}

function orderOf({ capability, provider, at }: Offer): string {
  const named = provider === undefined ? 'unnamed' : `named ${provider}`
  return `${capability} ${named} ${at}`
}
