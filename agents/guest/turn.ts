import { conversationPrefix } from '../formats/conversation.ts'
import type { Message } from '../formats/message.ts'
import { decodeInSandbox, encodeState, UnencodableError } from '../formats/state-codec.ts'
import type { Encoded, ServiceCall, TurnError, TurnInput, TurnOutcome } from '../formats/turn.ts'
import { suppliedProtocols } from '../sdk/conversations/supplied.ts'
import { turnLink } from '../sdk/turn-link.ts'
import { Actions } from './actions.ts'
import { type Agent, agentClass, type BundleExports, hasMethod } from './agent-class.ts'
import { handlerOf } from './events.ts'
import { ServiceCalls } from './service-calls.ts'
import { turnError } from './turn-error.ts'
import { takeOver } from './upgrade.ts'

/** Without the engine's job queue to look at, this many microtasks with no call count as rest. */
const restTicks = 32

export interface TurnHost {
  callService: ServiceCall
  log(line: string): void
  seal(value: Encoded): string
  /** The state and the event have been decoded. */
  onLoaded?(): void
  /** The handler or a service call has settled. */
  onProgress?(): void
}

/** Runs one turn on any engine, with no limits. The sandbox drives a `RunningTurn` itself. */
export async function runTurn(
  bundleExports: BundleExports,
  input: TurnInput,
  callService: ServiceCall,
): Promise<TurnOutcome> {
  const logs: string[] = []
  let wake = (): void => {}
  const turn = new RunningTurn(bundleExports, input, {
    callService,
    log: line => logs.push(line),
    seal() {
      throw new Error('this.seal works only in the sandbox.')
    },
    onProgress: () => wake(),
  })
  // Work that the handler did not await may make its next call a few microtasks later.
  for (let ticks = 0; ticks < restTicks; ticks++) {
    await undefined
    while (turn.busy) {
      await new Promise<void>(resolve => {
        wake = resolve
      })
      ticks = 0
    }
  }
  return { ...turn.end(), logs }
}

/** One event on a fresh instance of the agent's class. It starts as it is made. */
export class RunningTurn {
  private readonly calls: ServiceCalls
  private readonly name: string
  private live: { agent: Agent; actions: Actions } | undefined
  private settled = false
  private handled = false
  private failure: TurnError | undefined

  constructor(bundleExports: BundleExports, input: TurnInput, host: TurnHost) {
    this.name = input.name
    this.calls = new ServiceCalls(host.callService, host.onProgress)
    void this.handle(bundleExports, input, host)
  }

  get busy(): boolean {
    return !this.settled || this.calls.outstanding > 0
  }

  /** The first reason stands. */
  fail(reason: unknown): void {
    this.failure ??= turnError(reason)
  }

  /** Its `logs` are empty: each line went to the host as it was written. */
  end(): TurnOutcome {
    if (this.live) this.live.actions.ended = true
    const ignored = this.calls.ignoredError()
    if (ignored) this.fail(ignored)
    if (this.live && !this.failure) {
      try {
        this.live.actions.usedConversations?.end()
        const state = encodedState(this.name, this.live.agent)
        return {
          ok: true,
          state,
          effects: this.live.actions.effects,
          logs: [],
          handled: this.handled,
          ...(isDeaf(this.live.agent) && { isDeaf: true }),
        }
      } catch (error) {
        this.fail(error)
      }
    }
    return { ok: false, error: this.failure as TurnError, logs: [] }
  }

  private async handle(
    bundleExports: BundleExports,
    input: TurnInput,
    host: TurnHost,
  ): Promise<void> {
    try {
      const agent = new (agentClass(bundleExports, input.exportName))()
      const { event } = input
      const isReset = event.kind === 'upgrade' && event.state === 'reset'
      if (input.state !== undefined && !isReset) agent.state = decodeInSandbox(input.state)
      // A redeclared field, as in `state!: State`, has just been reset to undefined.
      else if (agent.state === undefined) agent.state = {}
      const actions = new Actions(agent, input, bundleExports, this.calls, host)
      Object.defineProperty(agent, turnLink, { value: actions })
      this.live = { agent, actions }

      if (event.kind === 'upgrade') {
        host.onLoaded?.()
        this.handled = await takeOver(agent, event)
      } else {
        const { method, isHook, args } = handlerOf(event)
        host.onLoaded?.()
        const message = isHook && event.kind === 'message' && (args[0] as Message)
        if (message && mayConverse(agent, input, message)) {
          this.handled = await actions.conversations.hear(message)
        }
        if (!this.handled) {
          this.handled = hasMethod(agent, method)
          if (this.handled) await Reflect.apply(agent[method] as () => unknown, agent, args)
          else if (!isHook) throw new TypeError(`${input.name} has no method "${method}" to call.`)
        }
      }
      if (actions.usedConversations) await actions.usedConversations.settle()
    } catch (error) {
      this.fail(error)
    }
    this.settled = true
    host.onProgress?.()
  }
}

function isDeaf(agent: Agent): boolean {
  return !hasMethod(agent, 'onMessage') && !('conversations' in agent.constructor)
}

function mayConverse(agent: Agent, input: TurnInput, message: Message): boolean {
  const tag = message.conversationId ?? message.inReplyTo ?? ''
  const isOpen = input.conversation !== undefined
  const isSupplied = tag.startsWith(conversationPrefix) || suppliedProtocols.has(message.protocol)
  return isOpen || isSupplied || 'conversations' in agent.constructor
}

function encodedState(name: string, agent: Agent): Encoded {
  try {
    return encodeState(agent.state)
  } catch (error) {
    if (!(error instanceof UnencodableError)) throw error
    throw new TypeError(
      `${name} cannot travel: ${error.message}.\n` +
        'Keep only data in this.state, and rebuild the rest in the method that needs it.',
    )
  }
}
