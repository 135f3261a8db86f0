import type { Draft } from '../../../agents/formats/message.ts'
import { decode, encode } from '../../../agents/formats/state-codec.ts'
import { AreError, errorCodes } from '../../errors.ts'
import type { Received } from '../../kernel/mail/letter.ts'
import { second } from '../../limits.ts'
import type { Context } from './operation.ts'
import { within } from './waiting.ts'

/** Asks a built-in agent in the user's name. Returns what it informs of, and throws its refusal. */
export async function consult(
  { core, signal }: Pick<Context<never>, 'core' | 'signal'>,
  agent: string,
  { performative, content }: Draft,
  timeoutMs = 30 * second,
): Promise<unknown> {
  const answer = Promise.withResolvers<Received>()
  const draft = { performative, content: encode(content), expiresInMs: timeoutMs }
  const letter = core.userDesk.send(agent, draft, answer.resolve)
  const reply = await within(answer.promise, timeoutMs, signal).finally(letter.close)
  if (!reply)
    throw new AreError('timeout', `${agent} did not answer. \`are inspect ${agent}\` shows why.`)
  const answered = decode(reply.content)
  if (reply.performative === 'inform') return answered
  const { code, reason } = Object(answered)
  throw new AreError(errorCodes.includes(code) ? code : 'conflict', String(reason))
}
