import { z } from 'zod'
import { conversationsService } from '../../../agents/formats/conversation.ts'
import {
  grants,
  ungrantedLaunch,
  wayOut,
  whyLevel,
  whyUngranted,
} from '../../../agents/formats/levels.ts'
import type { Level } from '../../../agents/formats/message.ts'
import { homeOf } from '../../../agents/formats/names.ts'
import { decode, encode } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Audit } from '../base/audit.ts'
import type { Conversations } from '../mail/conversations.ts'
import type { BundleId } from '../persistence/bundles.ts'
import { idOf, type Job, type Resident } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { type Visited, visitedBy } from '../persistence/visited.ts'
import { levelFor } from '../security/access.ts'
import type { Credits } from '../security/credits.ts'
import type { Policy } from '../security/policy.ts'
import { type Trust, trustIn } from '../security/trust.ts'
import type { Jobs } from './jobs.ts'

export interface ServicesParts {
  members: Members
  services: Map<string, HostService>
  policy: Policy
  audit: Audit
  credits: Credits
  residents: Residents
  conversations: Conversations
  jobs: Jobs
}

export interface Caller extends Trust {
  agent: string
  owner: PublicKey
  bundle: BundleId
  /** Its route as keys, for a service that acts for it at another peer. */
  visited: Visited
}

export interface JobAttempt {
  /** The same in every attempt, and no other job's. */
  id: string
  /** Counts from 1. A crash just before an attempt begins skips its number. */
  attempt: number
}

export type ServiceMethod<Args = unknown[]> = {
  /** The lowest level that may call it. */
  level: Level
  /** Credits for each call, on top of its time. */
  price?: number
  args: z.ZodType<Args>
} & (
  | { kind: 'read'; run(args: Args, caller: Caller): unknown }
  /** Runs in the batch of a turn that succeeds, and may write only to the store. */
  | { kind: 'write'; run(args: Args, caller: Caller): void }
  /** Starts after that batch, and again after a crash. The agent names its report method first. */
  | {
      kind: 'job'
      /** True if this call changes the world. A step needs the consent of its journey for those. */
      changes?(args: Args): boolean
      run(args: Args, caller: Caller, signal: AbortSignal, job: JobAttempt): Promise<unknown>
    }
)

export type HostService = Record<string, ServiceMethod>

export function defineMethod<Args extends unknown[]>(method: ServiceMethod<Args>): ServiceMethod {
  return method
}

/** Where a built-in service is, if an operator's own has its name. No operator's can have this one. */
export function displacedName(service: string): string {
  return `are:${service}`
}

export function callerOf(parts: ServicesParts, resident: Resident): Caller {
  const { name, owner, bundle } = resident
  return callerFor(parts, { name, owner, bundle, visited: visitedBy(resident) })
}

export function callerFor(
  parts: ServicesParts,
  {
    name,
    owner,
    bundle,
    visited,
  }: Pick<Resident, 'name' | 'owner' | 'bundle'> & { visited: Visited },
): Caller {
  return { agent: name, owner, ...trustIn(parts, owner, visited), bundle, visited }
}

/** A price is checked before the call, or one turn could run up any bill. `owed` is not charged yet. */
export function requireCredits(
  parts: ServicesParts,
  owner: PublicKey,
  label: string,
  price: number,
  owed = 0,
): void {
  const { balance = Infinity } = parts.credits.statement(owner)
  if (owed + price <= balance) return
  const left = Math.max(0, Math.floor(balance - owed))
  throw new AreError(
    'forbidden',
    `${label} costs ${price} credits, and the agent's owner has ${left} left here.`,
  )
}

/**
 * Throws unless the agent's owner, and the owner of each peer of its route, has a grant here.
 * `what` is what the grant allows, such as "run commands", and `howToGrant` a sentence for the host.
 */
export function requireGrant(
  caller: Caller,
  isGranted: (owner: PublicKey) => boolean,
  { what, here, howToGrant }: { what: string; here: string; howToGrant: string },
): void {
  const refusal = `${caller.agent} may not ${what} at ${here}`
  if (caller.route.some(({ peer }) => peer === ungrantedLaunch))
    throw new AreError('forbidden', `${refusal}: ${whyUngranted}.`)
  if (!isGranted(caller.owner))
    throw new AreError('forbidden', `${refusal}: its owner has no grant. ${howToGrant}`)
  const lacking = caller.route.find(({ owner }) => owner === undefined || !isGranted(owner))
  if (!lacking) return
  const why = `its route includes ${lacking.peer}, with no such grant`
  throw new AreError('forbidden', `${refusal}: ${why}. ${wayOut(caller.agent)}.`)
}

export function findMethod(
  parts: ServicesParts,
  caller: Caller,
  asked: string,
  name: string,
): ServiceMethod {
  // The displaced name means the built-in service, whether or not it has had to give way.
  const service = parts.services.has(asked) ? asked : asked.replace(displacedName(''), '')
  const here = parts.members.self.name
  const methods = parts.services.get(service)
  if (!methods) {
    const known = [...parts.services.keys()].join(', ')
    throw new AreError('not-found', `${here} has no service "${service}". It has: ${known}.`)
  }
  const method = Object.hasOwn(methods, name) ? methods[name] : undefined
  if (!method) {
    const known = Object.keys(methods).join(', ')
    throw new AreError(
      'not-found',
      `The ${service} service has no method "${name}". It has: ${known}.`,
    )
  }
  const needed = levelFor(parts.policy, service, name, method.level)
  if (grants(caller.level, needed)) return method
  const message = `${service}.${name} needs the level ${needed}, and ${whyLevel(caller.agent, caller, here)}.`
  throw new AreError('forbidden', message)
}

export function auditIfForbidden(
  audit: Pick<Audit, 'record'>,
  agent: string,
  error: unknown,
): void {
  if (error instanceof AreError && error.code === 'forbidden')
    audit.record({ kind: 'refusal', peer: homeOf(agent), agent, reason: error.message })
}

export function checkedArgs(method: ServiceMethod, label: string, args: unknown): unknown[] {
  const parsed = method.args.safeParse(args)
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.slice(0, 5).map(faultOf)
  throw new AreError('invalid', `${label} got wrong arguments. ${faults.join('. ')}.`)
}

function faultOf(issue: z.core.$ZodIssue): string {
  const [index, ...field] = issue.path
  if (typeof index === 'number') {
    const inner = field.length > 0 ? `, ${field.join('.')}` : ''
    return `Argument ${index + 1}${inner}: ${issue.message}`
  }
  if (issue.code === 'too_small') return `It takes at least ${issue.minimum}`
  return issue.code === 'too_big' ? `It takes at most ${issue.maximum}` : issue.message
}

/** The service calls of one turn. Writes and jobs wait here for the turn's batch. */
export class ServiceSession {
  /** In credits. */
  cost = 0
  private readonly writes: (() => void)[] = []
  private readonly jobs: Job[] = []

  constructor(
    private readonly parts: ServicesParts,
    private readonly resident: Resident,
  ) {}

  async call(service: string, name: string, encoded: Encoded): Promise<Encoded> {
    try {
      return await this.serve(this.meantBy(service), name, encoded)
    } catch (error) {
      auditIfForbidden(this.parts.audit, this.resident.name, error)
      throw error
    }
  }

  commit(): void {
    for (const write of this.writes) write()
    if (this.jobs.length > 0) this.parts.jobs.add(idOf(this.resident), this.jobs)
  }

  /** For a turn that ends its agent, whose jobs end with it. */
  refuseJobs(): void {
    const [job] = this.jobs
    if (!job) return
    const message = `${job.service}.${job.method} is a job, and would never run, because ${this.resident.name} ends in this turn. Finish in "${job.reportMethod}", which gets its report.`
    throw new AreError('conflict', message)
  }

  /** A peer's built-in agents always mean the built-in service. */
  private meantBy(service: string): string {
    const displaced = displacedName(service)
    return this.resident.stationary && this.parts.services.has(displaced) ? displaced : service
  }

  private spend(label: string, price: number): void {
    if (price > 0) requireCredits(this.parts, this.resident.owner, label, price, this.cost)
    this.cost += price
  }

  private async serve(service: string, name: string, encoded: Encoded): Promise<Encoded> {
    if (service === conversationsService) {
      const [key] = decode(encoded) as unknown[]
      return encode(this.parts.conversations.read(idOf(this.resident), name, String(key)))
    }
    const caller = callerOf(this.parts, this.resident)
    const method = findMethod(this.parts, caller, service, name)
    const label = `${service}.${name}`
    const given = z.array(z.unknown()).parse(decode(encoded))
    const args = checkedArgs(method, label, method.kind === 'job' ? given.slice(1) : given)
    this.spend(label, method.price ?? 0)
    if (method.kind === 'read') return encode(await method.run(args, caller), 'result')
    if (method.kind === 'write') {
      this.writes.push(() => method.run(args, caller))
      return encode(undefined)
    }
    const [reportMethod] = given
    if (typeof reportMethod !== 'string') {
      throw new AreError('invalid', `${label} is a job. Name the method for its report first.`)
    }
    if (this.resident.jobs.length + this.jobs.length >= agentLimits.jobs) {
      throw new AreError(
        'conflict',
        `An agent may run ${agentLimits.jobs} jobs at once. Wait for a report.`,
      )
    }
    const id = this.resident.counts.jobs + this.jobs.length + 1
    this.jobs.push({ id, service, method: name, args: encode(args), reportMethod })
    return encode(id)
  }
}
