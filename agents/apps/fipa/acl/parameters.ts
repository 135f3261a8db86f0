// A message as a list of named parameters, which is what every form reads and writes.
import { fromBase64, toBase64 } from '../../../formats/base64.ts'
import type { TextField } from '../../../formats/message.ts'
import { readDateTime, writeDateTime } from './date-time.ts'
import { AclError, excerpt, Mistake } from './error.ts'
import type { AclMessage, AgentIdentifier } from './message.ts'

/** The name of a user's own parameter starts with `X-`. */
export type Parameter = { name: string; value: string | AgentIdentifier[] }
export type ReadParameter = Parameter & { offset: number }

const textNames: Record<TextField, string> = {
  language: 'language',
  encoding: 'encoding',
  ontology: 'ontology',
  protocol: 'protocol',
  conversationId: 'conversation-id',
  replyWith: 'reply-with',
  inReplyTo: 'in-reply-to',
  // FIPA lacks these three.
  from: 'X-KQML-from',
  to: 'X-KQML-to',
  force: 'X-KQML-force',
}
const textEntries = Object.entries(textNames) as [TextField, string][]
const fieldsByName = new Map(textEntries.map(([field, name]) => [name.toLowerCase(), field]))

export const agentParameters = ['sender', 'receiver', 'reply-to']
export const fipaParameters = [
  ...agentParameters,
  'content',
  'reply-by',
  ...Object.values(textNames).filter(name => !isUserDefined(name)),
]

/** JADE's mark on content that is bytes. */
const binaryMark = 'X-JADE-Encoding'
const wordPattern = /^[^\s\p{Cc}()"#:][^\s\p{Cc}()"]*$/u

export function isUserDefined(name: string): boolean {
  return /^x-./is.test(name)
}

export function parametersOf(message: AclMessage): Parameter[] {
  const { performative, sender, receivers, replyTo, content, replyBy, userDefined = {} } = message
  if (!wordPattern.test(performative)) {
    throw new AclError(`The performative ${excerpt(performative)} is not one word.`)
  }
  const isBinary = content instanceof Uint8Array
  const own = userParameters(userDefined)
  const taken = own.find(({ name }) => fieldsByName.has(name.toLowerCase()) || isBinaryMark(name))
  if (taken) throw new AclError(`The parameter ${taken.name} is reserved. Give it another name.`)
  const all: Partial<Parameter>[] = [
    { name: 'sender', value: sender && [sender] },
    { name: 'receiver', value: receivers.length > 0 ? receivers : undefined },
    { name: 'reply-to', value: replyTo.length > 0 ? replyTo : undefined },
    { name: binaryMark, value: isBinary ? 'Base64' : undefined },
    { name: 'content', value: isBinary ? toBase64(content) : content },
    ...textEntries.map(([field, name]) => ({ name, value: message[field] })),
    { name: 'reply-by', value: replyBy === undefined ? undefined : writeDateTime(replyBy) },
    ...own,
  ]
  return all.filter((parameter): parameter is Parameter => parameter.value !== undefined)
}

export function userParameters(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([key, value]) => {
    if (key !== '' && wordPattern.test(`X-${key}`)) return { name: `X-${key}`, value }
    throw new AclError(`The name ${excerpt(key)} in userDefined is not one word.`)
  })
}

export function messageFrom(
  performative: { text: string; offset: number },
  parameters: ReadParameter[],
): AclMessage {
  if (!wordPattern.test(performative.text)) {
    const reason = `Expected a performative, such as inform, but found ${excerpt(performative.text)}.`
    throw new Mistake(reason, performative.offset)
  }
  refuseRepeats(parameters)
  const message: AclMessage = {
    performative: performative.text.toLowerCase(),
    receivers: [],
    replyTo: [],
  }
  const own: [string, string][] = []
  for (const { name, value, offset } of parameters) {
    const field = fieldsByName.get(name.toLowerCase())
    if (typeof value !== 'string') setAgents(message, name, value, offset)
    else if (field) message[field] = value
    else if (name === 'content') message.content = value
    else if (name === 'reply-by') message.replyBy = timeFrom(value, offset)
    else if (!isBinaryMark(name)) own.push([name.slice(2), value])
  }
  if (own.length > 0) message.userDefined = Object.fromEntries(own)
  const mark = parameters.find(({ name }) => isBinaryMark(name))
  if (mark) message.content = bytesFrom(String(message.content ?? ''), mark)
  return message
}

export function refuseRepeats(parameters: { name: string; offset: number }[]): void {
  const seen = new Set<string>()
  for (const { name, offset } of parameters) {
    // The case of a user's own name counts, and that of its prefix does not.
    const key = name.replace(/^x-/, 'X-')
    if (seen.has(key)) throw new Mistake(`${excerpt(name)} is given twice. Keep one.`, offset)
    seen.add(key)
  }
}

export function unknownParameter(name: string, known: string[], offset: number): Mistake {
  const reason = `There is no ${excerpt(name)} here. FIPA has ${known.join(', ')}, and your own names start with X-.`
  return new Mistake(reason, offset)
}

function isBinaryMark(name: string): boolean {
  return name.toLowerCase() === binaryMark.toLowerCase()
}

function setAgents(
  message: AclMessage,
  name: string,
  agents: AgentIdentifier[],
  offset: number,
): void {
  if (name === 'receiver') message.receivers = agents
  else if (name === 'reply-to') message.replyTo = agents
  else if (agents.length === 1) message.sender = agents[0]
  else throw new Mistake(`A message has one sender, and this has ${agents.length}.`, offset)
}

function timeFrom(token: string, offset: number): number {
  const timeMs = readDateTime(token)
  if (timeMs !== undefined) return timeMs
  throw new Mistake(`${excerpt(token)} is not a time such as 20301231T235959000Z.`, offset)
}

function bytesFrom(content: string, { value, offset }: ReadParameter): Uint8Array {
  const base64 = content.replace(/\s+/g, '')
  const isBase64 = base64.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(base64.replace(/==?$/, ''))
  if (isBase64 && String(value).toLowerCase() === 'base64') return fromBase64(base64)
  throw new Mistake(`${binaryMark} must be Base64, and so must the content.`, offset)
}
