// What the inputs of many operations have in common.
import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { agentNamePattern } from '../../../agents/formats/names.ts'
import { encode, UnencodableError } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { AreError } from '../../errors.ts'
import { day, MiB, turnLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'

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
export function fullName(
  { members, post }: { members: Members; post: { spell(name: string): string } },
  given: string,
): string {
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
