// FIPA's request and query protocols, which differ only in their first word.
import {
  type Initiator,
  type Respondent,
  respondent,
  type Untyped,
} from '../conversations/machine.ts'
import type { AgentOf, MessageOf, None } from '../conversations/shape.ts'
import {
  type AnyTalk,
  agree,
  askingOne,
  assign,
  callOff,
  type Duty,
  type DutySignals,
  type Incoming,
  type Options,
  type Outgoing,
  type Terms,
  working,
} from './duty.ts'

type Asking<T, Word> = Initiator<{
  agent: AgentOf<T>
  input: Outgoing<T, Word>
  result: Incoming<T, 'inform'>
  signals: { cancel: undefined }
}>

type Serving<T> = Respondent<{ signals: DutySignals<T> }>

type ServingOptions<T, Word> = Options<T> & {
  serve(duty: Duty<T> & { refuse(reason: string): void }, message: MessageOf<T, Word>): unknown
  /** A duty that was left open has been cancelled or has timed out, or its asker is gone. */
  dropped?(duty: Pick<Duty<T>, 'id' | 'agent'>): unknown
}

type QueryWord = 'query-ref' | 'query-if'

export const fipaRequest = {
  /** Its input is the content of the `request`, and its result that of the `inform`. */
  initiator<T extends Terms = None>(options?: Options<T>): Asking<T, 'request'> {
    return asking('fipa-request', 'request', options) as Asking<T, 'request'>
  },
  respondent<T extends Terms = None>(options: ServingOptions<T, 'request'>): Serving<T> {
    return serving('fipa-request', ['request'], options as never) as Serving<T>
  },
}

export const fipaQuery = {
  /** Its input is the content of the query, and its result that of the `inform`. */
  initiator<T extends Terms = None>(
    options?: Options<T> & { performative?: QueryWord },
  ): Asking<T, QueryWord> {
    const word = options?.performative ?? 'query-ref'
    return asking('fipa-query', word, options) as Asking<T, QueryWord>
  },
  respondent<T extends Terms = None>(options: ServingOptions<T, QueryWord>): Serving<T> {
    return serving('fipa-query', ['query-ref', 'query-if'], options as never) as Serving<T>
  },
}

function asking(protocol: string, performative: string, options: Options<Untyped> = {}): unknown {
  const { timeoutMs } = options
  return askingOne(protocol, performative, options, {
    states: {
      asked: { timeoutMs, on: { agree: talk => talk.enter('agreed') } },
      agreed: { timeoutMs },
    },
    always: {
      on: { inform: (talk, { content }) => talk.end(content) },
      signals: { cancel: callOff },
    },
  })
}

function serving(
  protocol: string,
  words: string[],
  options: ServingOptions<Untyped, string>,
): unknown {
  const { ontology, language, timeoutMs } = options
  const begin = async (talk: AnyTalk, message: MessageOf<Untyped, string>): Promise<void> => {
    if (!(await assign(talk, duty => options.serve(duty, message)))) return
    agree(talk, message)
    talk.enter('working')
  }
  const onDropped = ({ id, agent }: AnyTalk): unknown =>
    options.dropped?.({ id: String(id), agent })
  return respondent<Untyped>({
    protocol,
    ontology,
    language,
    start: Object.fromEntries(words.map(word => [word, begin])),
    states: { working: { timeoutMs, ...working(onDropped) } },
  })
}
