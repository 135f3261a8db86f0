import { z } from 'zod'
import { agentNamePattern, localNameOf } from '../../../agents/formats/names.ts'
import type { Hash } from '../../../crypto/hash.ts'
import { type PublicKey, publicKeySchema } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import type { Position } from '../../../migration/position.ts'
import type { BundleId } from './bundles.ts'
import { expirySchema } from './expiry.ts'
import { visitedSchema } from './visited.ts'

export const agentNameSchema = z.string().regex(agentNamePattern)

/** An agent for all time. A chosen name can pass to a new agent once its bearer has ended. */
export type AgentId = string

export function idOf({ name, born }: { name: string; born: number }): AgentId {
  return `${name}#${born}`
}

export function nameOf(id: AgentId): string {
  return id.slice(0, id.lastIndexOf('#'))
}

const goalSchema = z.object({ peer: z.string(), method: z.string(), timeoutMs: z.number() })

export type Goal = z.infer<typeof goalSchema>

const journalHeadSchema = z.object({
  /** How often `again` has emptied it. */
  generation: countSchema,
  records: countSchema,
  entries: countSchema,
  bytes: countSchema,
  /** Of the last record. */
  mark: z.string().optional(),
  /** Its body waits for mail. Until then, mail stays in the inbox. */
  isReceiving: z.boolean(),
})

export type JournalHead = z.infer<typeof journalHeadSchema>

/** The part of an agent's record that travels with it. */
export const travellerSchema = z.object({
  name: agentNameSchema,
  born: countSchema,
  processId: z.string(),
  exportName: z.string(),
  parent: agentNameSchema.optional(),
  /** Its parent gave `onEnd`, and waits to hear of its end. */
  isAwaited: z.boolean().optional(),
  epoch: countSchema,
  hop: countSchema,
  /** The hops that its ancestors had made when it was spawned. */
  inheritedHops: countSchema,
  /** Records of earlier releases lack it, so read it with `visitedBy`. */
  visited: visitedSchema.optional(),
  counts: z.object({
    turns: countSchema,
    ids: countSchema,
    children: countSchema,
    jobs: countSchema,
    droppedLogLines: countSchema,
  }),
  /** The pending `go`. If the agent is at that peer, all that remains is to call the method. */
  goal: goalSchema.optional(),
  /** A `go` that failed with no `onMoveFailed` to hear it. `are retry` takes it up again. */
  failedGoal: goalSchema.optional(),
  /** The peer that someone else has ordered it to. That move comes before the goal, and calls no method. */
  detour: z.string().optional(),
  /** The peer that it was launched for, and is first ordered to. It is a key, since a name can pass on. */
  postedTo: publicKeySchema.optional(),
  /** It was launched to stay at that peer, as a group's agent is. */
  isStanding: z.boolean().optional(),
  /** That peer has sent it away. Its work is there, so it takes no turns until it is back. */
  isEvacuated: z.boolean().optional(),
  /** Timers and mail take turns, so that neither starves the other. */
  servedLast: z.enum(['timer', 'message']).optional(),
  /** The log lines that it has queued since its home fell behind. */
  lateLogs: z.object({ letters: countSchema, bytes: countSchema }).optional(),
  suspended: z.boolean(),
  ending: z.enum(['killed', 'expired']).optional(),
  /** The home was told that the last turn failed, and must be told of the next good one. */
  failing: z.boolean(),
  /** Nothing is left to wake it, after a failure or without one. Its home was told. */
  stall: z.object({ hasFailed: z.boolean(), why: z.string() }).optional(),
  checkpointedAt: z.number(),
  /** Its newest checkpoint of any cause. */
  copied: z.object({ at: z.number(), turns: countSchema }).optional(),
  /** Records of 0.2.0 lack it, so read it with `residents.expiryOf`. */
  expiry: expirySchema.optional(),
  /** Set once a journey has taken a turn. */
  journal: journalHeadSchema.optional(),
})

export type Traveller = z.infer<typeof travellerSchema>

export interface Job {
  id: number
  service: string
  method: string
  args: string
  reportMethod: string
  /** The last that was begun. Absent for the first. */
  attempt?: number
}

export interface Transfer {
  id: number
  peer: PublicKey
  incarnation: string
  /** Where the agent is if the transfer succeeds. */
  position: Position
  dataHash: Hash
  dataBytes: number
  timeoutMs: number
}

/** The record of an agent at this peer. */
export interface Resident extends Traveller {
  owner: PublicKey
  bundle: BundleId
  /** Its class's `static version`, if the launch gives one. */
  version?: number
  isJourney?: true | undefined
  /** The date in its launch. */
  expiresAt?: number
  stationary: boolean
  /** A run of a schedule. Its children are not. */
  isScheduled?: boolean
  /** Its launch withholds its owner's grants. */
  isUngranted?: boolean
  maxHops?: number
  sealingKey?: string
  stateBytes: number
  conversationBytes?: number
  /** The bytes that its owner's account has been told of. */
  weight: number
  /** When it last took a turn at this peer. */
  turnedAt?: number
  /** When its owner was last told that it waits for credits. */
  slowedAt?: number
  /** What was waiting when the goal was set, and is served first so that a mover starves nothing. */
  owed?: { messages: number; timersDueBy: number }
  /** Why the peer that it was launched for has not taken it. */
  refusal?: string
  jobs: Job[]
  /** While this is set the agent is frozen: nothing that travels with it may change. */
  transfer?: Transfer
  /** This copy may be out of date since that time, so it is frozen until that is ruled out. */
  heldSince?: number
  /** While it is held: it ran before the doubt arose, so it may have mail that no other copy has. */
  ranInDoubt?: boolean
  /** The record remains only until its outbox is empty. */
  ended: boolean
}

/** What any part may change in a record. The rest is the lifecycle's, or fixed by the launch. */
export type Bookkeeping = Pick<
  Resident,
  | 'counts'
  | 'servedLast'
  | 'lateLogs'
  | 'checkpointedAt'
  | 'copied'
  | 'turnedAt'
  | 'expiry'
  | 'conversationBytes'
  | 'weight'
  | 'slowedAt'
  | 'owed'
  | 'jobs'
  | 'journal'
>

export function isFrozen(resident: Resident): boolean {
  return resident.transfer !== undefined || resident.heldSince !== undefined
}

/** An agent must take its first turn at the peer that it was spawned or launched for. */
export function awaitsStart({ parent, postedTo, counts, ended }: Resident): boolean {
  return (parent ?? postedTo) !== undefined && counts.turns === 0 && !ended
}

/** It was launched for another peer, and has yet to leave for it. */
export function awaitsPeer({ postedTo, detour, hop, counts }: Resident): boolean {
  return postedTo !== undefined && detour !== undefined && hop + counts.turns === 0
}

/** Whether it does the work of the peer that it was launched for, which no other can take over. */
export function belongsTo(resident: Resident, peer: PublicKey): boolean {
  const { name, processId, postedTo, isStanding, isScheduled, maxHops } = resident
  // An earlier release's group agents are known by a numbered name without the default limits.
  const wasStanding = maxHops === undefined && localNameOf(name).endsWith(processId)
  return postedTo === peer && Boolean(isStanding || isScheduled || wasStanding)
}

/** It waits for the peer that evacuated it, with no ordered move to make first. */
export function isReturning({ isEvacuated, detour }: Resident): boolean {
  return Boolean(isEvacuated) && detour === undefined
}

/** A child that has neither run nor left the peer where it was spawned. */
export function isUnstartedChild({ parent, hop, counts }: Resident): boolean {
  return parent !== undefined && hop + counts.turns === 0
}

export function newTraveller(
  identity: Pick<Traveller, 'name' | 'born' | 'processId' | 'exportName' | 'parent' | 'detour'>,
  now: number,
): Traveller {
  const counts = { turns: 0, ids: 0, children: 0, jobs: 0, droppedLogLines: 0 }
  return {
    ...identity,
    epoch: 0,
    hop: 0,
    inheritedHops: 0,
    visited: [],
    counts,
    suspended: false,
    failing: false,
    checkpointedAt: now,
  }
}
