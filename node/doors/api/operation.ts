import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { agentNamePattern } from '../../../agents/formats/names.ts'
import { encode, UnencodableError } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import type { SealingKeys } from '../../../crypto/sealing.ts'
import type { Fleet } from '../../apps/fleet/fleet.ts'
import type { Knowledge } from '../../apps/knowledge/knowledge.ts'
import type { PackageWriter } from '../../apps/mining/composer/output/order.ts'
import type { Mining } from '../../apps/mining/services.ts'
import type { Library } from '../../apps/packages/directory/library.ts'
import type { Upstream } from '../../apps/packages/upstream/upstream.ts'
import type { Exchange } from '../../apps/packages/warehouse/exchange.ts'
import type { Upkeep } from '../../apps/packages/warehouse/upkeep/upkeep.ts'
import type { Warehouse } from '../../apps/packages/warehouse/warehouse.ts'
import type { Workflow } from '../../apps/workflow/workflow.ts'
import { AreError } from '../../errors.ts'
import type { ConfigFile } from '../../home/config-file.ts'
import type { Home } from '../../home/layout.ts'
import type { Kernel } from '../../kernel/kernel.ts'
import { day, MiB, turnLimits } from '../../limits.ts'
import type { Mesh } from '../../network/mesh.ts'
import type { Sessions } from '../console/sessions.ts'

/** What the API's operations work on. */
export interface PeerParts {
  core: Kernel
  mesh: Mesh
  fleet: Fleet
  home: Home
  config: ConfigFile
  warehouse: Warehouse
  exchange: Exchange
  library: Library
  knowledge: Knowledge
  packageWriter: PackageWriter
  upkeep: Upkeep
  upstream: Upstream
  mining: Mining
  workflow: Workflow
  sealing: SealingKeys
  sessions: Sessions
  startedAt: number
  apiUrl(): string
  /** The address of the FIPA transport, if it is on. */
  fipaUrl?: string
  /** Aborts, with the reason for users, when the peer stops or its disk fails. */
  halted: AbortSignal
  /** Resolves once the home is free for another start. The API closes just after. */
  stop(): Promise<void>
}

export interface Context<Progress> extends PeerParts {
  /** Aborts when the caller has gone. */
  signal: AbortSignal
  progress(news: Progress): void
  /** The caller has yet to read earlier progress. */
  isBehind(): boolean
}

export interface Operation<
  Schema extends z.ZodType = z.ZodType,
  Output = unknown,
  Progress = never,
> {
  input: Schema
  /** It still answers after the disk has failed. */
  needsNoDisk?: boolean
  /** It has only progress to give, for as long as the caller stays. */
  isEndless?: boolean
  /** Only the console needs it, so it is no promise: any release may change or remove it. */
  isForConsole?: boolean
  run(input: z.output<Schema>, context: Context<Progress>): Output | Promise<Output>
}

export function operation<Schema extends z.ZodType, Output, Progress = never>(
  definition: Operation<Schema, Output, Progress>,
): Operation<Schema, Output, Progress> {
  return definition
}

export const nothing = z.object({})
export const oneAgent = z.object({ agent: z.string() })
/** The peer's working folder is not the caller's. */
export const absolutePath = z.string().refine(isAbsolute, 'must be an absolute path')
export const lifetimeSchema = z
  .number()
  .positive()
  .max(36_500 * day)
export const hopsSchema = z.int().positive()
export const timeoutSchema = z.number().nonnegative()

/** A name without a peer means an agent of this peer. */
export function fullName({ members, post }: Kernel, given: string): string {
  const name = given.includes('@') ? given : `${given}@${members.self.name}`
  if (agentNamePattern.test(name)) return post.spell(name)
  const message = `${JSON.stringify(given)} is not an agent's name, such as Census4@${members.self.name}. \`are agents\` lists them.`
  throw new AreError('invalid', message)
}

/** Encodes a value that the caller gave for an agent. */
export function encodeGiven(value: unknown, label: string): Encoded {
  try {
    const encoded = encode(value, label)
    if (Buffer.byteLength(encoded) <= turnLimits.valueBytes) return encoded
  } catch (error) {
    if (!(error instanceof UnencodableError)) throw error
    throw new AreError('invalid', `That cannot be sent to an agent: ${error.message}.`)
  }
  throw new AreError(
    'invalid',
    `The ${label} is over ${turnLimits.valueBytes / MiB} MiB. Send less at a time.`,
  )
}

/** A timer may be set beyond the last time that a `Date` can hold. */
export function isoTime(timeMs: number): string {
  return new Date(Math.min(Math.max(timeMs, 0), 8.64e15)).toISOString()
}
