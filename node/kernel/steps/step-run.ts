import { type StepOutcome, stepIdOf } from '../../../agents/formats/journey.ts'
import { isNewer } from '../../../migration/position.ts'
import { AreError, serviceErrorOf } from '../../errors.ts'
import { stepLimits, turnLimits } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { AdmittedJourney, Holder } from './admission.ts'
import type { StepStartRequest } from './calls.ts'
import { interruption } from './errors.ts'
import { type ExecutionParts, execute } from './execution.ts'

type Kind = 'running' | 'needsConsent' | 'ended'

/** Lines that come together go home together. */
const gatherLinesMs = 100

/** One attempt at its peer: who may ask after it, its consent, and how long it may go on unasked. */
export class StepRun {
  hasConsent = false
  private readonly controller = new AbortController()
  private readonly topic: string
  private consent: { given: PromiseWithResolvers<void>; askedAt?: number } | undefined
  private lines: string[] = []
  private droppedLines = 0
  private hasBegun = false
  private isClosed = false
  private askedAt: number
  private readonly deadline: number
  private cancelLook: Cancel | undefined

  constructor(
    private readonly parts: ExecutionParts,
    id: string,
    readonly journey: AdmittedJourney,
    private holder: Holder,
    private readonly start: StepStartRequest,
    private readonly storeConsent: () => void,
  ) {
    this.topic = `step:${id}`
    this.askedAt = parts.clock.now()
    this.deadline = this.askedAt + (start.withinMs ?? Infinity)
    this.look()
  }

  /** Gives undefined if it was aborted or lost. Never rejects. */
  async perform(
    inTurn: (work: () => Promise<StepOutcome | undefined>) => Promise<StepOutcome | undefined>,
  ): Promise<StepOutcome | undefined> {
    const { parts, journey, controller } = this
    const { place, attempt, exportName, input, native } = this.start
    const here = parts.members.self.name
    const stepId = stepIdOf(journey.name, String(journey.launch.born), place)
    const outcome = await inTurn(async () => {
      this.hasBegun = true
      return execute(parts, {
        journey,
        input: { exportName, input, here, stepId, attempt },
        native,
        signal: controller.signal,
        consent: () => this.awaitConsent(),
        log: lines => this.log(lines),
      })
    }).catch(
      (error): StepOutcome => ({ ok: false, error: { ...serviceErrorOf(error), stack: '' } }),
    )
    const isAborted = controller.signal.aborted
    this.abort()
    if (isAborted || !outcome) return undefined
    if (outcome.ok || !this.hasConsent) return outcome
    // These two codes promise the journey that nothing has changed.
    const { name, code, message, stack } = outcome.error
    if (name !== 'ServiceError' || (code !== 'timeout' && code !== 'unreachable')) return outcome
    const error = interruption(exportName, here, message.replace(/\.$/, ''))
    return {
      ok: false,
      error: { ...error, stack, cause: { name, code, message: message.slice(0, 1000) } },
    }
  }

  /** Resolves once there is news, or it is time to show that this peer lives. */
  async askedBy(holder: Holder, consents: boolean): Promise<Kind> {
    const { clock, signals } = this.parts
    if (isNewer(this.holder.position, holder.position))
      throw new AreError('conflict', `A newer copy of ${holder.name} has taken over its step.`)
    this.holder = holder
    this.askedAt = clock.now()
    const { consent } = this
    const isFresh = this.askedAt - (consent?.askedAt ?? -Infinity) <= stepLimits.consentMs
    if (consents && isFresh && !this.hasConsent && !this.isAbandoned) {
      this.hasConsent = true
      this.storeConsent()
      consent?.given.resolve()
    }
    const hasNews = (): boolean => this.kind !== 'running'
    await signals.until(this.topic, () => hasNews() || this.lines.length > 0, stepLimits.pollMs)
    if (this.lines.length > 0) await signals.until(this.topic, hasNews, gatherLinesMs)
    if (this.kind === 'needsConsent' && this.consent) this.consent.askedAt = clock.now()
    return this.kind
  }

  takeLines(): string[] {
    const { lines, droppedLines } = this
    this.lines = []
    this.droppedLines = 0
    return droppedLines > 0
      ? [...lines, `… ${droppedLines} more lines came too fast, and were dropped.`]
      : lines
  }

  cancelFor(holder: Holder): void {
    if (!isNewer(this.holder.position, holder.position)) this.abort()
  }

  abort(): void {
    this.cancelLook?.()
    this.controller.abort()
    this.consent?.given.resolve()
  }

  /** For when its outcome can be read. */
  close(): void {
    this.isClosed = true
    this.parts.signals.raise(this.topic)
  }

  private get kind(): Kind {
    if (this.isClosed) return 'ended'
    return this.consent && !this.hasConsent && !this.isAbandoned ? 'needsConsent' : 'running'
  }

  private get isAbandoned(): boolean {
    return this.controller.signal.aborted || this.parts.clock.now() >= this.deadline
  }

  private async awaitConsent(): Promise<void> {
    const { signals, store } = this.parts
    this.consent ??= { given: Promise.withResolvers() }
    signals.raise(this.topic)
    await this.consent.given.promise
    await store.durable()
    if (!this.isAbandoned) return
    // Its time is up, and this refusal must not pass for an error of its own.
    this.abort()
    throw new AreError('conflict', 'The step was cancelled.')
  }

  private log(lines: string[]): void {
    const room = Math.max(0, turnLimits.logLines - this.lines.length)
    this.lines.push(...lines.slice(0, room))
    this.droppedLines += Math.max(0, lines.length - room)
    if (lines.length > 0) this.parts.signals.raise(this.topic)
  }

  /** The journey's own timeout comes first, and tells why. This one is for when it is cut off. */
  private look(): void {
    const { clock, tasks } = this.parts
    const { shortLeaseMs, leaseMs, pollMs } = stepLimits
    const isWorking = this.hasBegun && this.kind !== 'needsConsent'
    const endsAt = Math.min(
      this.deadline + pollMs,
      this.askedAt + (isWorking ? leaseMs : shortLeaseMs),
    )
    const leftMs = endsAt - clock.now()
    if (leftMs <= 0) this.abort()
    else this.cancelLook = tasks.after(Math.min(leftMs, shortLeaseMs), () => this.look())
  }
}
