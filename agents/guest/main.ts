// The entry inside QuickJS: the host calls these exports, and runs the job queue after each.
// An instance runs one turn at a time. The agent shares this realm, so none of this is trusted.

import { errorOf } from '../formats/error-record.ts'
import type { Encoded, TurnInput, TurnOutcome } from '../formats/turn.ts'
import type { BundleExports } from './agent-class.ts'
import { type GlobalsHost, installGlobals } from './globals.ts'
import { enter, installContextGlobals, NativePromise, realNow } from './journey/context.ts'
import { Journeys, JourneyTurn } from './journey/journey-turn.ts'
import { RunningStep } from './journey/running-step.ts'
import { instantiate as instantiateModule, type ModuleFactory } from './module.ts'
import { Streak } from './streak.ts'
import { survey } from './survey.ts'
import { dropTimeouts, takeTimeout } from './timeouts.ts'
import { RunningTurn, type TurnHost } from './turn.ts'

export { decodeInSandbox } from '../formats/state-codec.ts'

interface Host extends GlobalsHost {
  /** Returns the id under which `answer` will be called. */
  call(service: string, method: string, args: Encoded): number
  seal(value: Encoded): string
  loaded(): void
  digest(text: string): string
}

const waiting = new Map<number, { resolve(value: Encoded): void; reject(reason: Error): void }>()
let api: object
let host: Host
let turnHost: TurnHost
let bundleExports: BundleExports
let instantiate: () => BundleExports
let turn: RunningTurn | JourneyTurn | undefined
let step: RunningStep | undefined
let journeys: Journeys | undefined
let streak: Streak | undefined
/** Set if `carryOn` has ended the turn, and begun no other. */
let ended: TurnOutcome | undefined

/** What a bundle gets for `are-agents/agent`. */
export function provideApi(exports: object): void {
  api = exports
}

export function connect(to: Host): void {
  host = to
  turnHost = { callService, log: to.log, seal: to.seal, onLoaded: to.loaded }
  installGlobals(to)
  // The runtime's own frames count against this, and the host drops them.
  Object.assign(Error, { stackTraceLimit: 24 })
}

/** For a journey or a step it is evaluated later, once the globals are theirs. */
export function load(factory: ModuleFactory, isDeferred: boolean): void {
  instantiate = (): BundleExports => instantiateModule(factory, api)
  if (!isDeferred) bundleExports = instantiate()
}

export function describe(exportName: string): string {
  return JSON.stringify(survey(bundleExports, exportName))
}

/** The state crosses on its own in both directions, to save escaping it as JSON. */
export function begin(inputJson: string, state: Encoded | undefined): void {
  const input: TurnInput = JSON.parse(inputJson)
  streak = input.followers && new Streak(input, input.followers)
  input.state = state
  if (!input.journal) {
    start(input)
    return
  }
  installContextGlobals()
  const { digest, log, randomBytes } = host
  journeys ??= new Journeys({ instantiate, digest, log, randomBytes, now: realNow })
  turn = new JourneyTurn(journeys, input, input.journal)
  host.loaded()
}

export function beginStep(inputJson: string): void {
  installContextGlobals()
  step = new RunningStep(JSON.parse(inputJson), turnHost)
  enter(step)
  host.loaded()
  bundleExports ??= instantiate()
  void step.run(bundleExports)
}

export function hasStepEnded(): boolean {
  return step?.outcome !== undefined
}

/** Called once it has ended, or has no call open. */
export function endStep(): [errorJson?: string, value?: Encoded] {
  const outcome = (step as RunningStep).end()
  step = undefined
  enter(undefined)
  dropTimeouts()
  return outcome.ok ? [undefined, outcome.value] : [JSON.stringify(outcome.error)]
}

function start(input: TurnInput): void {
  bundleExports ??= instantiate()
  turn = new RunningTurn(bundleExports, input, turnHost)
  // The text has been decoded, and may be a quarter of the memory.
  input.state = undefined
}

export function answer(id: number, ok: boolean, text: string): void {
  const call = waiting.get(id)
  waiting.delete(id)
  if (ok) call?.resolve(text)
  else call?.reject(errorOf(JSON.parse(text)))
}

export function fail(unhandledReason: unknown): void {
  if (turn instanceof JourneyTurn) turn.noteRejection(unhandledReason)
  else (turn ?? step)?.fail(unhandledReason)
}

/** Called whenever no job and no service call is left. False if there was nothing to run. */
export function runTimeout(): boolean {
  const callback = takeTimeout()
  try {
    callback?.()
  } catch (error) {
    ;(turn ?? step)?.fail(error)
  }
  return callback !== undefined || (turn instanceof JourneyTurn && turn.advance())
}

/** May be called in place of `end`. True if the next turn of a streak has begun. */
export function carryOn(): boolean {
  const outcome = endTurn()
  const input = streak?.after(outcome)
  if (input) start(input)
  else ended = outcome
  return input !== undefined
}

/** Called once no timeout is left either. */
export function end(): [outcomeJson: string, state?: Encoded, stateBefore?: Encoded] {
  const outcome = ended ?? endTurn()
  const stateBefore = streak?.state
  ended = undefined
  streak = undefined
  if (!outcome.ok)
    return [JSON.stringify({ ok: false, error: outcome.error }), undefined, stateBefore]
  const { effects, handled, isDeaf, state } = outcome
  return [JSON.stringify({ ok: true, effects, handled, isDeaf }), state, stateBefore]
}

/** A turn that is still busy now will be so for ever. */
function endTurn(): TurnOutcome {
  const ending = turn as RunningTurn | JourneyTurn
  turn = undefined
  if (ending instanceof RunningTurn && ending.busy) {
    ending.fail(
      new Error(
        'The handler waits for a promise that nothing will settle. A turn can await only host ' +
          'services: wait for an agent with this.ask or a conversation, and for time with this.after.',
      ),
    )
  }
  const outcome = ending.end()
  // A proxy in the state may have set one.
  dropTimeouts()
  return outcome
}

function callService(service: string, method: string, args: Encoded): Promise<Encoded> {
  return new NativePromise((resolve, reject) => {
    waiting.set(host.call(service, method, args), { resolve, reject })
  })
}
