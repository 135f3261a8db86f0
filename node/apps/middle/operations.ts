import { z } from 'zod'
import {
  type MiddleRole,
  middleLimits,
  middleProtocols,
  middleRoles,
  readCapability,
} from '../../../agents/apps/middle/formats/offers.ts'
import { decode, encode } from '../../../agents/formats/state-codec.ts'
import { AreError, messageOf } from '../../errors.ts'
import { ask } from '../consulting.ts'
import { type Context, operation } from './parts.ts'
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
  summary: 'List the offered services',
  input: z.object({ capability: z.string().optional() }),
  async run(input, context: Context<never>): Promise<Offers> {
    const { host } = context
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
    const answers = await askForRoles(host, host.members.all())
    for (const { peer, roles } of answers)
      if (!roles) found.missed.push({ peer: peer.name, reason: 'It is not connected.' })
    await Promise.all(
      answers.flatMap(({ peer, roles = [] }) => roles.map(it => list(it, peer.name))),
    )
    found.middleAgents.sort()
    found.offers.sort((one, other) => orderOf(one).localeCompare(orderOf(other)))
    return found
  },
})

export const startServices = operation({
  summary: 'Start a middle agent here',
  input: rolesInput,
  run: ({ roles }, { host }) => ({
    agents: host.store.atomically(() => [...new Set(roles)].map(role => host.builtIns.start(role))),
  }),
})

export const stopServices = operation({
  summary: 'Stop a middle agent here',
  input: rolesInput,
  async run({ roles }, { host }) {
    const agents = [...new Set(roles)]
      .filter(role => host.builtIns.isRunning(role))
      .map(role => `${role}@${host.members.self.name}`)
    await Promise.all(agents.map(agent => host.agents.kill(agent)))
    return { agents }
  },
})

async function offersAt(
  { host, signal }: Context<never>,
  agent: string,
): Promise<Offer[] | undefined> {
  const question = {
    performative: 'query-ref',
    protocol: middleProtocols.list,
    content: encode(undefined),
  }
  const reply = await ask({ host, signal }, agent, question, middleLimits.findMs)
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
