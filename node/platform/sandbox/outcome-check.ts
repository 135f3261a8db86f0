// The agent can tamper with the guest runtime, so nothing that comes out of it is believed.

import * as z from 'zod/mini'
import { conversationPrefix } from '../../../agents/formats/conversation.ts'
import { type ErrorRecord, isErrorRecord } from '../../../agents/formats/error-record.ts'
import type { Note } from '../../../agents/formats/journey.ts'
import { userDefinedLimits } from '../../../agents/formats/message.ts'
import { agentNamePattern, peerNamePattern, stemPattern } from '../../../agents/formats/names.ts'
import { charsSaved } from '../../../agents/formats/state-codec.ts'
import type {
  Effect,
  Encoded,
  StreakEnd,
  TurnError,
  TurnInput,
  TurnOutcome,
} from '../../../agents/formats/turn.ts'
import { day } from '../../limits.ts'
import { type FatalLimit, limitBreach, malformed } from './breach.ts'
import type { TurnLimits } from './thread-messages.ts'

const errorSchema = z.custom<TurnError>(
  error => isErrorRecord(error) && typeof Object(error).stack === 'string',
)

const envelopeSchema = z.discriminatedUnion('ok', [
  z.object({
    ok: z.literal(true),
    handled: z.boolean(),
    isDeaf: z.optional(z.boolean()),
    effects: z.custom<unknown[]>(Array.isArray),
  }),
  z.object({ ok: z.literal(false), error: errorSchema }),
])

function effectSchema({ fieldChars }: TurnLimits): z.ZodMiniType<Effect> {
  const field = z
    .string()
    .check(z.maxLength(fieldChars, `is too long (the limit fieldChars is ${fieldChars})`))
  const note = z.optional(field)
  const agent = z.string().check(z.regex(agentNamePattern))
  const peer = z.string().check(z.regex(peerNamePattern))
  const id = z.int().check(z.gte(0))
  const duration = z.int().check(z.gte(0), z.lte(100 * 365 * day))
  const timeoutMs = z.optional(duration)
  const to = z.array(agent).check(
    z.minLength(1),
    z.refine(names => new Set(names).size === names.length),
  )
  const value = z.string()
  const draft = z.object({
    performative: z.string().check(z.regex(/^\S{1,64}$/)),
    content: value,
    conversationId: note,
    replyWith: note,
    inReplyTo: note,
    replyTo: z.optional(agent),
    replyBy: z.optional(z.number()),
    protocol: note,
    ontology: note,
    language: note,
    encoding: note,
    from: note,
    to: note,
    force: note,
    userDefined: z.optional(
      z
        .record(z.string().check(z.maxLength(userDefinedLimits.nameChars)), field)
        .check(z.refine(own => Object.keys(own).length <= userDefinedLimits.parameters)),
    ),
    expiresInMs: z.optional(duration),
  })
  const conversation = z.object({
    id: field.check(z.startsWith(conversationPrefix)),
    conversationId: field,
    role: z.enum(['initiator', 'respondent']),
    machine: field,
    state: field,
    data: value,
    partners: z.array(z.object({ name: agent, replyWith: note, replyTo: z.optional(agent) })),
    timeoutMs,
    protocol: note,
    ontology: note,
    language: note,
    onEnd: note,
    parent: note,
  })
  return z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('wait'), conversation, hasEntered: z.boolean() }),
    z.object({ kind: z.literal('close'), id: field }),
    z.object({ kind: z.literal('go'), peer, method: field, timeoutMs }),
    z.object({ kind: z.literal('send'), to, draft }),
    z.object({ kind: z.literal('ask'), id, to, content: value, method: field, timeoutMs }),
    z.object({ kind: z.literal('after'), id, delayMs: duration, method: field, data: value }),
    z.object({ kind: z.literal('every'), id, intervalMs: duration.check(z.gte(1)), method: field }),
    z.object({ kind: z.literal('cancel'), id }),
    z.object({
      kind: z.literal('spawn'),
      child: id,
      exportName: field,
      stem: z.string().check(z.regex(stemPattern)),
      args: value,
      at: z.optional(peer),
      onEnd: note,
    }),
    z.object({ kind: z.literal('emit'), value }),
    z.object({
      kind: z.literal('step'),
      wait: field,
      place: field,
      attempt: id,
      exportName: field,
      peer,
      input: value,
      timeoutMs,
      isMovable: z.optional(z.boolean()),
      native: z.optional(z.boolean()),
    }),
    z.object({
      kind: z.literal('journal'),
      mark: field,
      isReceiving: z.boolean(),
      peers: z.optional(
        z.array(
          z.object({ name: peer, reachable: z.boolean(), guest: z.optional(z.literal(true)) }),
        ),
      ),
      // Only the guest reads them back, and the timeline, which trusts no journal.
      notes: z.custom<Note[]>(Array.isArray),
    }),
    z.object({ kind: z.literal('again'), args: value }),
    z.object({ kind: z.literal('behind'), at: id, mark: note }),
    z.object({ kind: z.literal('checkpoint') }),
    z.object({ kind: z.literal('finish'), result: value }),
    z.object({ kind: z.literal('fail'), error: z.custom<ErrorRecord>(isErrorRecord) }),
  ])
}

/** Each check throws a `Breach`. */
export class OutcomeCheck {
  private readonly envelope = z.compile(envelopeSchema)
  private readonly effect: z.ZodMiniType<Effect>

  constructor(private readonly limits: TurnLimits) {
    this.effect = z.compile(effectSchema(limits))
  }

  outcome(json: string, state: string | undefined, counts: TurnInput['counts']): TurnOutcome {
    // Escaping at most doubles a value, and each effect brings a few keys.
    const { effects: maxEffects, effectsBytes } = this.limits
    if (json.length > 2 * effectsBytes + 256 * maxEffects)
      throw limitBreach('effectsBytes', this.limits)
    const envelope = parse(this.envelope, parseJson(json, JSON.parse), 'outcome')
    if (!envelope.ok) return { ...envelope, logs: [] }
    if (state === undefined) throw malformed('it has no state')
    this.within('stateBytes', Buffer.byteLength(state))
    this.within('effects', envelope.effects.length)

    let totalBytes = 0
    const effects = envelope.effects.map(raw => {
      const { kind, to } = Object(raw)
      this.within('receivers', Array.isArray(to) ? to.length : 0)
      const effect = parse(
        this.effect,
        raw,
        typeof kind === 'string' ? kind.slice(0, 20) : 'effect',
      )
      totalBytes += this.weigh(effect)
      this.within('effectsBytes', totalBytes)
      return effect
    })
    checkSequence(effects, counts)
    return { ...envelope, state, effects, logs: [] }
  }

  streak(turns: number, state: string | undefined): StreakEnd {
    if (turns === 0) return { turns }
    if (state === undefined) throw malformed('it has no state')
    this.within('stateBytes', Buffer.byteLength(state))
    return { turns, state }
  }

  stepValue(value: string | undefined): Encoded {
    if (value === undefined) throw malformed('the step has no value')
    this.value('valueBytes', value)
    return value
  }

  stepError(json: string): TurnError {
    this.within('valueBytes', json.length)
    return parse(errorSchema, parseJson(json, JSON.parse), 'error')
  }

  /** Returns the size of the arguments. */
  serviceCall(service: string, method: string, args: Encoded): number {
    if (Math.max(service.length, method.length) > this.limits.fieldChars) {
      throw malformed('the name of a service or its method is too long')
    }
    if (!args.startsWith('[')) throw malformed("a service call's arguments are not a list")
    return this.value('valueBytes', args)
  }

  within(limit: FatalLimit, amount: number): void {
    if (amount > this.limits[limit]) throw limitBreach(limit, this.limits)
  }

  private weigh(effect: Effect): number {
    switch (effect.kind) {
      case 'send': {
        const { content = '', ...fields } = effect.draft
        return mailBytes(
          effect.to,
          this.value('valueBytes', content) + JSON.stringify(fields).length,
        )
      }
      case 'ask':
        return mailBytes(effect.to, this.value('valueBytes', effect.content))
      case 'wait': {
        const { data, ...fields } = effect.conversation
        this.within('receivers', fields.partners.length)
        return this.value('valueBytes', data) + JSON.stringify(fields).length
      }
      case 'after':
        return this.value('valueBytes', effect.data)
      case 'step':
        return this.value('valueBytes', effect.input)
      case 'again':
        return this.value('valueBytes', effect.args)
      case 'spawn':
        return this.value('argsBytes', effect.args)
      case 'emit':
        return this.value('valueBytes', effect.value)
      case 'finish':
        return this.value('valueBytes', effect.result)
      case 'fail':
        return this.value('valueBytes', JSON.stringify(JSON.stringify(effect.error)))
      default:
        return 0
    }
  }

  /** Unlike the state, a value is read by others, so it has to decode, and fit when written out. */
  private value(limit: FatalLimit, encoded: Encoded): number {
    const storedBytes = Buffer.byteLength(encoded)
    this.within(limit, storedBytes)
    const sizeBytes = storedBytes + parseJson(encoded, charsSaved)
    this.within(limit, sizeBytes)
    return sizeBytes
  }
}

function mailBytes(receivers: string[], messageBytes: number): number {
  return receivers.reduce((sum, name) => sum + name.length + messageBytes, 0)
}

/** The host builds names and keys from these numbers, so none may repeat. */
function checkSequence(effects: Effect[], counts: TurnInput['counts']): void {
  let { ids, children } = counts
  let departures = 0
  for (const effect of effects) {
    const isNumbered = effect.kind === 'after' || effect.kind === 'every' || effect.kind === 'ask'
    if (isNumbered && effect.id !== ++ids) {
      throw malformed('its timers and questions are numbered out of order')
    }
    if (effect.kind === 'spawn' && effect.child !== ++children) {
      throw malformed('its children are numbered out of order')
    }
    if (['go', 'finish', 'fail', 'again'].includes(effect.kind) && ++departures > 1) {
      throw malformed('it leaves or finishes more than once')
    }
  }
}

export function parseJson<Value>(text: string, read: (text: string) => Value): Value {
  try {
    return read(text)
  } catch {
    throw malformed('a value in it cannot be decoded')
  }
}

function parse<Value>(schema: z.ZodMiniType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value, { error: () => 'is not valid' })
  if (result.success) return result.data
  const [issue] = result.error.issues
  throw malformed(`${[what, ...(issue?.path ?? [])].join('.')} ${issue?.message}`)
}
