// What the FIPA protocols share: one side has taken on some work, and the other waits for it.
import type { Message } from '../../formats/message.ts'
import { initiator, type Talk, type Transitions, type Untyped } from '../conversations/machine.ts'
import type { Ontology } from '../conversations/ontology.ts'
import type { AgentOf, ConversationId, DraftOf, MessageOf, None } from '../conversations/shape.ts'

/** The type argument of a ready-made machine. Without an ontology, all content is `unknown`. */
export interface Terms {
  agent?: unknown
  ontology?: Ontology
}

export type Options<T> = { language?: string; timeoutMs?: number } & (T extends {
  ontology: infer Named
}
  ? { ontology: Named }
  : { ontology?: Ontology })

export type Incoming<T, Word> = MessageOf<T, Word>['content']
export type Outgoing<T, Word> = DraftOf<T, Word>['content']

/** The signals by which a later turn settles a `Duty`. */
export type DutySignals<T> = { inform: Outgoing<T, 'inform'>; failure: string }

/** Work that was asked of the agent. If none of its methods is called, it waits for a signal. */
export interface Duty<T = None> {
  readonly id: ConversationId<{ signals: DutySignals<T> }>
  readonly agent: AgentOf<T>
  inform(result?: Outgoing<T, 'inform'>): void
  fail(reason: string): void
}

export type AnyTalk<Data = unknown> = Talk<Untyped, Data>

/** Sends the last word. */
export function close(talk: AnyTalk, performative: string, content?: unknown): void {
  talk.send({ performative, content })
  talk.end()
}

/** Hands the duty to `perform`, and returns whether it is still open after that. */
export async function assign(
  talk: AnyTalk,
  perform: (duty: Duty<Untyped> & { refuse(reason: string): void }) => unknown,
): Promise<boolean> {
  let isOpen = true
  const settle = (performative: string, content: unknown): void => {
    isOpen = false
    close(talk, performative, content)
  }
  await perform({
    id: String(talk.id),
    agent: talk.agent,
    inform: result => settle('inform', result),
    fail: reason => settle('failure', { reason }),
    refuse: reason => settle('refuse', { reason }),
  })
  return isOpen
}

/** `onDropped` hears that the work is no longer wanted. */
export function working(onDropped: (talk: AnyTalk) => unknown): Transitions<Untyped, unknown> {
  return {
    signals: {
      inform: (talk, result) => close(talk, 'inform', result),
      failure: (talk, reason) => close(talk, 'failure', { reason }),
    },
    on: {
      cancel(talk, message) {
        acceptCancel(talk, message)
        return onDropped(talk)
      },
    },
    failed(talk, reason) {
      talk.fail(reason)
      return onDropped(talk)
    },
    timeout(talk) {
      close(talk, 'failure', { reason: 'The work was not done in time.' })
      return onDropped(talk)
    },
  }
}

export function acceptCancel(talk: AnyTalk, { replyWith }: Message): void {
  if (replyWith !== undefined) talk.reply({ performative: 'inform' })
  talk.end()
}

/** `ask` and `are send` name no protocol, and would take an `agree` for the answer. */
export function agree(talk: AnyTalk, { protocol }: Message): void {
  if (protocol !== undefined) talk.reply({ performative: 'agree' })
}

export function callOff(talk: Pick<AnyTalk, 'send' | 'fail'>): void {
  talk.send({ performative: 'cancel' })
  talk.fail('It was cancelled.')
}

/** An initiator that sends its input to its one partner, and then waits in the state `asked`. */
export function askingOne(
  protocol: string,
  performative: string,
  { ontology, language }: Options<Untyped>,
  transitions: Pick<Parameters<typeof initiator<Untyped>>[0], 'states' | 'always'>,
): unknown {
  return initiator<Untyped>({
    protocol,
    ontology,
    language,
    start(talk, content) {
      if (talk.partners.length !== 1) {
        throw new RangeError(
          `${protocol} is held with one partner, not ${talk.partners.length}. Call converse for each.`,
        )
      }
      talk.send({ performative, content })
      talk.enter('asked')
    },
    ...transitions,
  })
}
