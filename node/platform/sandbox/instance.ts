import { hash, randomBytes } from 'node:crypto'
import { JSException, type JSValueHandle, type QuickJS } from 'quickjs-wasi'
import type { StepInput } from '../../../agents/formats/journey.ts'
import type { Encoded, TurnInput } from '../../../agents/formats/turn.ts'
import { messageOf } from '../../errors.ts'
import type { CpuStopwatch } from '../threads/cpu-time.ts'
import { AuthorStack, bundleFile } from './author-stack.ts'
import { Breach, limitBreach, malformed } from './breach.ts'
import type { Deadline } from './deadline.ts'
import type { Engine, Machine } from './engine.ts'
import { Heap } from './heap.ts'
import { agentDefaults, IntlAnswers } from './intl-answers.ts'
import type { Answer, Code } from './sandbox.ts'
import type { TurnLimits } from './thread-messages.ts'

/** What the guest can reach. A `Breach` thrown here ends the turn, whatever the agent catches. */
export interface GuestRequests {
  log(line: string): void
  call(service: string, method: string, args: Encoded): number
  seal(value: Encoded): string
}

export interface Output {
  outcomeJson: string
  state: string | undefined
  /** What the turns before the last one left, in a streak. */
  stateBefore: string | undefined
}

/** The Web Crypto limit for one call. */
const maxRandomBytes = 65536
const intl = new IntlAnswers(agentDefaults)

/** Tells a replay's data from the journal's. Stored journals rely on it. */
export const digestOf = (text: string): string => hash('sha256', text, 'base64url').slice(0, 12)

/** One bundle in one QuickJS: the host's side of `agents/guest/main.ts`. */
export class Instance {
  readonly stack: AuthorStack
  /** Of the step that runs here, over all its slices. */
  openCalls = 0
  private vm!: QuickJS
  private memory!: WebAssembly.Memory
  private heap!: Heap
  /** As the turn found it. */
  private stateAtStart: Encoded | undefined
  private guest!: JSValueHandle
  private readonly entries = new Map<string, JSValueHandle>()
  private requests: GuestRequests | undefined
  private breach: Breach | undefined
  /** By the promise's address. Holding the promise keeps that address from being used again. */
  private readonly unhandled = new Map<number, [promise: JSValueHandle, reason: JSValueHandle]>()

  private constructor(
    private readonly sourceMap: string | undefined,
    private readonly limits: TurnLimits,
    private readonly deadline: Deadline,
  ) {
    this.stack = new AuthorStack(sourceMap)
  }

  static async start(
    engine: Engine,
    code: Code,
    limits: TurnLimits,
    deadline: Deadline,
  ): Promise<Instance> {
    const instance = new Instance(code.sourceMap, limits, deadline)
    instance.connect(
      await engine.start({
        interruptHandler: () => instance.mustStop(),
        onUnhandledRejection: (...rejection) => instance.trackRejection(...rejection),
      }),
    )
    return instance
  }

  get sizeBytes(): number {
    return this.memory.buffer.byteLength + (this.sourceMap?.length ?? 0)
  }

  /**
   * The methods below run the agent's code, so they are called only from a `task`. This throws a
   * `Breach` or the guest's `JSException`, and the instance is not fit for use after either.
   */
  enter<Result>(requests: GuestRequests, stopwatch: CpuStopwatch, task: () => Result): Result {
    this.requests = requests
    this.deadline.set(stopwatch, this.limits.computeMs)
    try {
      const result = task()
      if (this.breach) throw this.breach
      return result
    } catch (error) {
      throw this.explain(error)
    } finally {
      this.deadline.clear()
      this.requests = undefined
    }
  }

  load(source: string, isDeferred = false): void {
    const wrapped = `(function (module, exports, require) {\n${source.replace(/^#!/, '//')}\n})`
    this.invoke(
      'load',
      this.vm.evalCode(wrapped, bundleFile),
      isDeferred ? this.vm.true : this.vm.false,
    ).dispose()
  }

  /** A `Survey`, as JSON. */
  describe(exportName: string): string {
    return this.invoke('describe', this.vm.newString(exportName)).consume(json => this.text(json))
  }

  begin({ state, ...input }: TurnInput): void {
    this.stateAtStart = state
    this.heap.beginTurn()
    const stateHandle = state === undefined ? this.vm.undefined : this.vm.newString(state)
    this.invoke('begin', this.vm.newString(JSON.stringify(input)), stateHandle).dispose()
    this.vm.executePendingJobs()
  }

  beginStep(input: StepInput): void {
    this.heap.beginTurn()
    this.invoke('beginStep', this.vm.newString(JSON.stringify(input))).dispose()
    this.vm.executePendingJobs()
  }

  get hasStepEnded(): boolean {
    return this.invoke('hasStepEnded').consume(answer => answer.toNumber() === 1)
  }

  endStep(): { errorJson: string | undefined; value: string | undefined } {
    const [errorJson, value] = this.close('endStep', 2)
    this.clearUp()
    return { errorJson, value }
  }

  answer({ id, ok, text }: Answer): void {
    const { vm } = this
    this.invoke('answer', vm.newNumber(id), ok ? vm.true : vm.false, vm.newString(text)).dispose()
    vm.executePendingJobs()
  }

  /** False if no `setTimeout` was waiting. */
  runTimeout(): boolean {
    const hasRun = this.invoke('runTimeout').consume(answer => answer.toNumber() === 1)
    if (hasRun) this.vm.executePendingJobs()
    return hasRun
  }

  /** Ends the turn and begins the next of a streak, if the guest finds that it can. */
  carryOn(): boolean {
    if (this.unhandled.size > 0) return false
    this.heap.endTurn()
    const hasBegun = this.invoke('carryOn').consume(answer => answer.toNumber() === 1)
    if (hasBegun) this.vm.executePendingJobs()
    return hasBegun
  }

  end(): Output {
    const [outcomeJson = '', state, stateBefore] = this.close('end', 3)
    for (const loaded of [state, stateBefore]) this.requireLoadable(loaded)
    this.stateAtStart = undefined
    this.clearUp()
    return { outcomeJson, state, stateBefore }
  }

  /** Gives the texts that the guest's entry returns. */
  private close(entry: string, length: number): (string | undefined)[] {
    const [first] = this.unhandled.values()
    if (first) this.invoke('fail', first[1].dup()).dispose()
    this.heap.endTurn()
    return this.invoke(entry).consume(parts =>
      Array.from({ length }, (_, index) =>
        parts
          .getProp(String(index))
          .consume(part => (part.isUndefined ? undefined : this.text(part))),
      ),
    )
  }

  /** A proxy in the state may have started something. None of it may run in the next turn. */
  private clearUp(): void {
    this.vm.executePendingJobs()
    for (const handles of this.unhandled.values()) for (const handle of handles) handle.dispose()
    this.unhandled.clear()
  }

  /** Tries it, since only the engine knows what its values take. */
  private requireLoadable(state: Encoded | undefined): void {
    const { heap, limits } = this
    if (this.breach || state === undefined || state === this.stateAtStart) return
    // Text that is too long is refused by that name.
    if (!heap.mayBeTooLarge(state) || Buffer.byteLength(state) > limits.stateBytes) return
    try {
      const sizeBytes = heap.sizeOf(() => this.invoke('decodeInSandbox', this.vm.newString(state)))
      if (sizeBytes <= limits.loadedStateBytes) return
    } catch (error) {
      if (this.deadline.hasPassed) throw error
    }
    this.breach = limitBreach('loadedStateBytes', limits)
    throw this.breach
  }

  private connect({ vm, memory }: Machine): void {
    this.vm = vm
    this.memory = memory
    this.heap = new Heap(vm, this.limits)
    this.guest = vm.global.getProp('guest')
    vm.global.setProp('guest', vm.undefined)
    const host = vm.newObject()
    const offer = (name: string, serve: (...args: JSValueHandle[]) => JSValueHandle): void => {
      const guarded = (...args: JSValueHandle[]): JSValueHandle => {
        try {
          if (this.breach) throw this.breach
          return serve(...args)
        } catch (error) {
          if (error instanceof Breach) this.breach = error
          // Only the message: an Error would carry the host's stack and paths into the guest.
          throw messageOf(error)
        }
      }
      vm.newFunction(name, guarded).consume(handle => host.setProp(name, handle))
    }
    // The library copies a result and never frees the original, so each is kept to be freed later.
    let last: JSValueHandle | undefined
    const result = (handle: JSValueHandle): JSValueHandle => {
      last?.dispose()
      last = handle
      return handle
    }
    offer('log', line => {
      this.requests?.log(this.text(line))
      return vm.undefined
    })
    offer('call', (service, method, args) => {
      const id = this.requests?.call(this.text(service), this.text(method), this.text(args))
      return result(vm.newNumber(id ?? -1))
    })
    offer('seal', value => result(vm.newString(this.requests?.seal(this.text(value)) ?? '')))
    offer('digest', text => result(vm.newString(digestOf(this.text(text)))))
    offer('loaded', () => {
      this.heap.lowerForAgent()
      return vm.undefined
    })
    offer('intl', (kind, settings, member, args) => {
      const answer = intl.intl(
        this.text(kind),
        this.text(settings),
        this.text(member),
        this.text(args),
      )
      return result(vm.newString(answer))
    })
    offer('collate', (settings, one, other) =>
      result(vm.newNumber(intl.collate(this.text(settings), this.text(one), this.text(other)))),
    )
    offer('randomBytes', countHandle => {
      const count = countHandle.toNumber()
      if (!(count <= maxRandomBytes)) {
        throw new RangeError(
          `crypto.getRandomValues fills at most ${maxRandomBytes} bytes at once.`,
        )
      }
      return result(vm.newString(randomBytes(count).toString('base64')))
    })
    this.invoke('connect', host).dispose()
  }

  /** Frees `args`. */
  private invoke(name: string, ...args: JSValueHandle[]): JSValueHandle {
    const { vm } = this
    const entry = this.entries.get(name) ?? this.guest.getProp(name)
    this.entries.set(name, entry)
    const result = vm.callFunction(entry, vm.undefined, ...args)
    for (const arg of args) arg.dispose()
    return result
  }

  private text(handle: JSValueHandle | undefined): string {
    if (!handle?.isString) throw malformed('something other than text came out of the sandbox')
    const text = handle.toString()
    // The library's way of saying that the guest had no memory left for the copy.
    if (text === '<null>' && handle.length !== text.length)
      throw limitBreach('memoryBytes', this.limits)
    return text
  }

  private mustStop(): boolean {
    if (this.deadline.hasPassed) this.breach ??= limitBreach('computeMs', this.limits)
    // Promises swallow the engine's error, so a flood of them can churn on in a full heap.
    if (this.requests && this.heap.isFull) {
      this.breach ??= limitBreach('memoryBytes', this.limits)
    }
    return this.breach !== undefined
  }

  private trackRejection(promise: JSValueHandle, reason: JSValueHandle, handled: boolean): void {
    for (const handle of this.unhandled.get(promise.identity) ?? []) handle.dispose()
    if (handled) this.unhandled.delete(promise.identity)
    else this.unhandled.set(promise.identity, [promise.dup(), reason.dup()])
  }

  private explain(error: unknown): Breach | JSException {
    if (this.breach) {
      if (error instanceof JSException) this.breach.guestStack = error.stack ?? ''
      return this.breach
    }
    if (error instanceof JSException || error instanceof Breach) return error
    if (this.deadline.hasPassed) return limitBreach('computeMs', this.limits)
    if (messageOf(error) === 'wasm_malloc failed') return limitBreach('memoryBytes', this.limits)
    if (messageOf(error).includes('call stack')) return limitBreach('stackBytes', this.limits)
    return new Breach('SandboxError', `The JavaScript engine failed: ${messageOf(error)}.`)
  }
}
