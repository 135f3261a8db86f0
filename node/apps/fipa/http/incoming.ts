// From a FIPA message to mail. Nothing that the message says about its sender is believed.

import { AclError, excerpt } from '../../../../agents/apps/fipa/acl/error.ts'
import {
  type AclFormat,
  type AclMessage,
  draftOf,
  parseAcl,
} from '../../../../agents/apps/fipa/acl/index.ts'
import type { AgentIdentifier } from '../../../../agents/apps/fipa/acl/message.ts'
import { agentNamePattern } from '../../../../agents/formats/names.ts'
import { encodeGiven } from '../../../doors/api/input.ts'
import { AreError } from '../../../errors.ts'
import { postedSchema } from '../../../kernel/mail/letter.ts'
import { isHad } from '../../../kernel/persistence/desks.ts'
import { isOutside, outsiderName } from '../../../kernel/persistence/outsiders.ts'
import type { AppHost } from '../../app-host.ts'
import { charsetNamed, textOf } from '../acl/charset.ts'
import { fipaLimits } from '../limits.ts'
import { readEnvelope, stringForm, xmlForm } from './envelope.ts'
import { partsOf } from './multipart.ts'
import { withTruePerformative } from './performatives.ts'
import type { Platforms } from './platforms.ts'

export interface Incoming {
  message: AclMessage
  sender: AgentIdentifier
  receivers: string[]
}

const formats = new Map<string, AclFormat>([
  [stringForm, 'fipa'],
  [xmlForm, 'xml'],
])

export function readRequest(body: Buffer, contentType: string): Incoming {
  const [first, payload] = partsOf(body, contentType)
  const envelope = reading('The envelope', () => readEnvelope(first.bytes.toString()))
  const format = formats.get(envelope.representation ?? stringForm)
  if (!format) throw invalid(`The acl-representation must be ${stringForm} or ${xmlForm}.`)
  const message = reading('The message', () => {
    const charset = charsetNamed(envelope.charset || payload.charset || 'UTF-8')
    return withTruePerformative(parseAcl(textOf(payload.bytes, charset), format, { charset }))
  })
  const sender = message.sender ?? envelope.from
  if (!sender) throw invalid('The message names no sender.')
  const addresses = [...sender.addresses, ...(envelope.from?.addresses ?? [])]
  const receivers = envelope.receivers.length > 0 ? envelope.receivers : message.receivers
  if (receivers.length === 0 || receivers.length > fipaLimits.receivers) {
    throw invalid(`A message needs from 1 to ${fipaLimits.receivers} receivers.`)
  }
  return { message, sender: { ...sender, addresses }, receivers: receivers.map(checkedReceiver) }
}

export async function bringIn(
  { host, platforms }: { host: AppHost; platforms: Platforms },
  { message, sender, receivers }: Incoming,
  source: string,
): Promise<void> {
  const { platform } = splitName(sender.name)
  if (platform.length > fipaLimits.addressChars) throw invalid("The sender's name is too long.")
  const listed = await platforms.listedLabel(platform, source)
  host.store.atomically(() => {
    const label = listed ?? platforms.remember(platform, sender.addresses, source)
    // A sender may point only to its own platform, or it could have one agent write to any other.
    const neighbour = (name: string | undefined): string | undefined => {
      const split = name === undefined ? undefined : splitName(name)
      if (split?.platform.toLowerCase() !== platform.toLowerCase()) return undefined
      const inside = outsiderName({ platform: label, agent: split.agent }, host.members.self.name)
      if (agentNamePattern.test(inside)) return inside
      throw invalid(`The name ${excerpt(split.agent)} is too long.`)
    }
    const draft = draftOf(message)
    const { data: posted, error } = postedSchema.safeParse({
      ...draft,
      content: encodeGiven(draft.content, 'content'),
      receivers: [...new Set(receivers.map(name => host.agents.spell(name)))],
      replyTo: neighbour(message.replyTo[0]?.name),
    })
    if (!posted)
      throw invalid(`${error.issues[0]?.path[0]?.toString()}: ${error.issues[0]?.message}.`)
    if (!/^\S{1,64}$/.test(posted.performative))
      throw invalid('The performative is not one short word.')
    const speaker = neighbour(unreachedIn(message, sender)) ?? neighbour(sender.name)
    host.gateway.bringIn(speaker as string, posted)
  })
  await host.store.durable()
}

/** A platform's AMS reports a message that it could not deliver. An `ask` waits for the agent itself. */
function unreachedIn(
  { performative, content }: AclMessage,
  sender: AgentIdentifier,
): string | undefined {
  if (performative !== 'failure' || !/^ams@/i.test(sender.name)) return undefined
  const pattern = /\(MTS-error\s*\(\s*agent-identifier\s+:name\s+(?:"([^"]*)"|([^\s()]+))/i
  const [, quoted, word] = pattern.exec(typeof content === 'string' ? content : '') ?? []
  return quoted ?? word
}

function splitName(name: string): { agent: string; platform: string } {
  const at = name.lastIndexOf('@')
  if (at < 0) return { agent: name, platform: '' }
  return { agent: name.slice(0, at), platform: name.slice(at + 1) }
}

/** The gateway carries nothing from one outside platform to another. */
function checkedReceiver({ name }: AgentIdentifier): string {
  if (agentNamePattern.test(name) && !isHad(name) && !isOutside(name)) return name
  throw invalid(`${excerpt(name)} is not the name of an ARE agent, such as watcher@lab-1.`)
}

function reading<T>(what: string, read: () => T): T {
  try {
    return read()
  } catch (error) {
    throw error instanceof AclError ? invalid(`${what}: ${error.message}`) : error
  }
}

function invalid(message: string): AreError {
  return new AreError('invalid', message)
}
