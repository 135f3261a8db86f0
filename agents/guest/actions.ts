import { recordOf } from '../formats/error-record.ts'
import type { Draft, Message } from '../formats/message.ts'
import { agentName, agentNamePattern, childProcessId, homeOf } from '../formats/names.ts'
import type { Effect, Encoded, TurnInput } from '../formats/turn.ts'
import { type Deadline, type SpawnOptions, type TurnActions, turnOf } from '../sdk/turn-link.ts'
import { type Agent, agentClass, type BundleExports, hasMethod, stemOf } from './agent-class.ts'
import * as check from './arguments.ts'
import { Conversations } from './conversations.ts'
import { logLine } from './inspect.ts'
import { replyTo } from './replies.ts'
import { type ServiceCalls, serviceProxy } from './service-calls.ts'

interface Host {
  log(line: string): void
  seal(value: Encoded): string
}

/** Turns what an agent asks for into the effects of its turn. */
export class Actions implements TurnActions {
  readonly effects: Effect[] = []
  ended = false
  private talks: Conversations | undefined
  private ids: number
  private children: number
  private departure: string | undefined

  constructor(
    private readonly agent: Agent,
    readonly input: TurnInput,
    private readonly bundleExports: BundleExports,
    private readonly calls: ServiceCalls,
    private readonly host: Host,
  ) {
    this.ids = input.counts.ids
    this.children = input.counts.children
  }

  /** Made on first use, so that other turns do not pay for it. */
  get conversations(): Conversations {
    this.talks ??= new Conversations(this.agent, this.input, this.effects, this.calls)
    return this.talks
  }

  get usedConversations(): Conversations | undefined {
    return this.talks
  }

  go(peer: string, method: string, options?: Deadline): void {
    this.depart({
      kind: 'go',
      peer: check.peerName('go', peer),
      method: this.methodName('go', method),
      ...check.deadline('go', options),
    })
  }

  finish(result: unknown): void {
    this.depart({ kind: 'finish', result: check.encodedArgument('finish', 'result', result) })
  }

  failWith(error: unknown): void {
    const thrown = error instanceof Error ? error : new Error(logLine([error]))
    this.depart({ kind: 'fail', error: recordOf(thrown) })
  }

  send(to: string | readonly string[], draft: Draft): void {
    this.mail('send', to, draft)
  }

  reply(message: Message, draft: Draft): void {
    const answer = replyTo('reply', message, draft)
    if (answer) this.mail('reply', answer.to, answer.draft)
  }

  ask(to: string | readonly string[], content: unknown, method: string, options?: Deadline): void {
    const question = {
      to: check.receivers('ask', to),
      content: check.encodedArgument('ask', 'content', content),
      method: this.methodName('ask', method),
      ...check.deadline('ask', options),
    }
    if (question.to.length > 0) this.effects.push({ kind: 'ask', id: ++this.ids, ...question })
  }

  after(delayMs: number, method: string, data: unknown): number {
    const timer = {
      delayMs: check.duration('after', 'a delay', delayMs),
      method: this.methodName('after', method),
      data: check.encodedArgument('after', 'data', data),
    }
    this.effects.push({ kind: 'after', id: ++this.ids, ...timer })
    return this.ids
  }

  every(intervalMs: number, method: string): number {
    if (!(intervalMs > 0)) throw check.misuse('every', 'an interval of more than 0 ms', intervalMs)
    const timer = {
      intervalMs: check.duration('every', 'an interval', intervalMs),
      method: this.methodName('every', method),
    }
    this.effects.push({ kind: 'every', id: ++this.ids, ...timer })
    return this.ids
  }

  cancel(id: number): void {
    if (!Number.isSafeInteger(id) || id < 0) {
      throw check.misuse('cancel', 'an id that this.after returned', id)
    }
    this.effects.push({ kind: 'cancel', id })
  }

  spawn(exportName: string, args: unknown, options?: SpawnOptions): string {
    if (typeof exportName !== 'string') {
      throw check.misuse('spawn', 'the name of an export, as a string', exportName)
    }
    const childClass = agentClass(this.bundleExports, exportName)
    const { at, name, onEnd } = check.optionsOf('spawn', options, '{ at, name, onEnd }')
    const stem = name === undefined ? stemOf(childClass) : check.stem('spawn', name)
    const child = this.children + 1
    const { processId, epoch, name: parent } = this.input
    const childName = agentName(stem, childProcessId(processId, child, epoch), homeOf(parent))
    if (!agentNamePattern.test(childName)) {
      throw new RangeError(
        `${parent} is too many generations deep to name a child. Let an ancestor spawn it.`,
      )
    }
    this.effects.push({
      kind: 'spawn',
      child,
      exportName,
      stem,
      args: check.encodedArgument('spawn', 'args', args),
      ...(at === undefined ? {} : { at: check.peerName('spawn', at) }),
      ...(onEnd === undefined ? {} : { onEnd: this.methodName('spawn', onEnd) }),
    })
    this.children = child
    return childName
  }

  emit(value: unknown): void {
    this.effects.push({ kind: 'emit', value: check.encodedArgument('emit', 'value', value) })
  }

  log(values: unknown[]): void {
    this.host.log(logLine(values))
  }

  checkpoint(): void {
    if (this.effects.some(effect => effect.kind === 'checkpoint')) return
    this.effects.push({ kind: 'checkpoint' })
  }

  seal(value: unknown): string {
    return this.host.seal(check.encodedArgument('seal', 'value', value))
  }

  use(service: string): unknown {
    if (typeof service !== 'string') throw check.misuse('use', 'the name of a service', service)
    return serviceProxy((method, args) => {
      const call = `use('${service}').${method}`
      turnOf(this.agent, call)
      return this.calls.call(service, method, check.encodedArgument(call, 'args', args))
    })
  }

  private mail(call: string, to: string | readonly string[], draft: Draft): void {
    const letter = { to: check.receivers(call, to), draft: check.encodedDraft(call, draft) }
    if (letter.to.length > 0) this.effects.push({ kind: 'send', ...letter })
  }

  private depart(effect: Extract<Effect, { kind: 'go' | 'finish' | 'fail' }>): void {
    const call = check.spelling(effect.kind)
    if (this.departure) {
      throw new Error(
        `${call} cannot follow ${this.departure} in the same turn. ` +
          'Both take effect when the handler ends, so return after the first.',
      )
    }
    this.departure = call
    this.effects.push(effect)
  }

  private methodName(call: string, method: unknown): string {
    if (typeof method === 'string' && hasMethod(this.agent, method)) return method
    throw check.misuse(call, `the name of one of this agent's methods`, method)
  }
}
