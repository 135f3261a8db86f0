// How an application's operations ask agents, in the name of the peer's user.
import type { Draft } from '../../agents/formats/message.ts'
import { decode, encode } from '../../agents/formats/state-codec.ts'
import type { Encoded } from '../../agents/formats/turn.ts'
import { within } from '../doors/api/waiting.ts'
import { AreError, errorCodes } from '../errors.ts'
import type { Received } from '../kernel/mail/letter.ts'
import { second } from '../limits.ts'
import type { AppHost } from './app-host.ts'

export interface Asking {
  host: Pick<AppHost, 'userDesk'>
  signal: AbortSignal
}

/** Resolves with undefined if the time passes. The message then expires, so it has no late effect. */
export function ask(
  { host, signal }: Asking,
  agent: string,
  draft: Draft<Encoded>,
  timeoutMs: number,
): Promise<Received | undefined> {
  const answer = Promise.withResolvers<Received>()
  const letter = host.userDesk.send(agent, { ...draft, expiresInMs: timeoutMs }, answer.resolve)
  return within(answer.promise, timeoutMs, signal).finally(letter.close)
}

/** Asks a built-in agent. Returns what it informs of, and throws its refusal. */
export async function consult(
  asking: Asking,
  agent: string,
  { performative, content }: Draft,
  timeoutMs = 30 * second,
): Promise<unknown> {
  const reply = await ask(asking, agent, { performative, content: encode(content) }, timeoutMs)
  if (!reply)
    throw new AreError('timeout', `${agent} did not answer. \`are inspect ${agent}\` shows why.`)
  const answered = decode(reply.content)
  if (reply.performative === 'inform') return answered
  const { code, reason } = Object(answered)
  throw new AreError(errorCodes.includes(code) ? code : 'conflict', String(reason))
}
