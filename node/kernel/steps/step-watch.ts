import type { StepEnd, StepOutcome } from '../../../agents/formats/journey.ts'
import { charsSaved } from '../../../agents/formats/state-codec.ts'
import type { TurnError } from '../../../agents/formats/turn.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { AreError, messageOf } from '../../errors.ts'
import { callLimits, journeyLimits, second, stepLimits, turnLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Cancel } from '../../platform/clock.ts'
import { type Calls, isSilence } from '../base/calls.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Signals } from '../base/signals.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Reporter } from '../mail/reporter.ts'
import type { Bundles } from '../persistence/bundles.ts'
import { ChunkSupply } from '../persistence/chunk-supply.ts'
import type { PendingStep, PendingSteps } from '../persistence/pending-steps.ts'
import type { AgentId } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'
import { visitedBy } from '../persistence/visited.ts'
import { askAfterStep, keyOfStep, type StepNews, type StepQuestion, supplyChunks } from './calls.ts'
import { interruption, stepError } from './errors.ts'

export interface StepWatchParts {
  clock: PeerClock
  members: Members
  tasks: Tasks
  signals: Signals
  calls: Calls
  residents: Residents
  bundles: Bundles
  reporter: Reporter
  pendingSteps: PendingSteps
}

/** `late` is a step whose time ran out at a peer that answers. */
type OnEnd = (step: PendingStep, ending: StepEnd['ending'] | 'late', data: string) => void

/** Asks after one step until it has an outcome, or is given up. */
export class StepWatch {
  private key: string
  private isOver = false
  private heardAt: number | undefined
  private readonly since: number
  private readonly chunks: ChunkSupply
  private cancelDeadline: Cancel | undefined
  private cancelSilence: Cancel | undefined

  /** `mayStart` holds while the step's peer is known not to have this attempt. */
  constructor(
    private readonly parts: StepWatchParts,
    private readonly id: AgentId,
    private step: PendingStep,
    private mayStart: boolean,
    private readonly onEnd: OnEnd,
  ) {
    const { clock, tasks } = parts
    this.key = keyOfStep(step)
    this.since = clock.now()
    this.chunks = new ChunkSupply(parts.bundles)
    if (step.deadline !== undefined) {
      const leftMs = Math.max(step.deadline - this.since, mayStart ? 0 : journeyLimits.graceMs)
      this.cancelDeadline = this.at(this.since + leftMs, () => this.timeOut())
    }
    this.watchSilence()
    tasks.detach(() => this.follow())
  }

  stop(): void {
    this.isOver = true
    this.cancelDeadline?.()
    this.cancelSilence?.()
  }

  private get isLate(): boolean {
    return (this.step.deadline ?? Infinity) <= this.parts.clock.now()
  }

  private async follow(): Promise<void> {
    const { members, calls, signals, tasks } = this.parts
    const peer = this.step.peerKey ?? ''
    while (!this.isOver && !tasks.stopped) {
      if (!members.get(peer)) {
        const why = peer ? 'is no longer a member' : 'is no member of this network'
        tasks.run(() => this.lose(why))
      } else if (!calls.canReach(peer)) {
        const mayMove = this.step.isMovable && !this.step.consent
        const patienceMs = mayMove ? journeyLimits.movableSilenceMs : stepLimits.pollMs
        await signals.wait([`link:${peer}`], patienceMs)
        if (mayMove && !calls.canReach(peer)) tasks.run(() => this.lose('is not connected'))
      } else await this.ask(peer).catch(error => this.fail(error))
    }
  }

  private async ask(peer: PublicKey): Promise<void> {
    const { calls, tasks, reporter, clock, signals } = this.parts
    const hasStarted = this.mayStart
    if (hasStarted && this.isLate) {
      tasks.run(() => this.timeOut())
      return
    }
    const question = this.question()
    this.mayStart = false
    const timeoutMs = stepLimits.pollMs + callLimits.timeoutMs
    const { news, lines } = await calls.call(peer, askAfterStep, question, timeoutMs)
    if (this.isOver || tasks.stopped) return
    this.heardAt = clock.now()
    tasks.run(() => {
      reporter.log(
        this.id,
        lines.map(line => `[${this.step.peer}] ${line}`),
      )
      this.hear(news)
    })
    if (news.kind === 'lacks') await this.supply(peer, news.chunks)
    // Whoever keeps losing a step must not keep this peer busy.
    else if (news.kind === 'busy' || (news.kind === 'unknown' && hasStarted))
      await signals.wait([], second)
  }

  private question(): StepQuestion {
    const { residents, bundles, clock } = this.parts
    const { place, attempt, exportName, input, native, deadline, consent } = this.step
    const resident = residents.require(this.id)
    const { log } = residents.positionOf(resident)
    const consents = consent === 'given' && !this.isLate && !resident.ending
    if (!this.mayStart) return { log, key: this.key, consents }
    const start = {
      launch: residents.launches.require(this.id),
      bundle: bundles.require(resident.bundle),
      visited: visitedBy(resident),
      withinMs: deadline && deadline - clock.now(),
    }
    return {
      log,
      key: this.key,
      consents,
      start: { ...start, place, attempt, exportName, input, native },
    }
  }

  private hear(news: StepNews): void {
    const { exportName, peer, consent, attempt } = this.step
    switch (news.kind) {
      case 'done':
        this.finish(news.outcome)
        return
      case 'needsConsent':
        if (this.isLate) {
          this.timeOut()
          return
        }
        // Whatever carries it to that peer waits until this is on disk.
        if (consent !== 'given') this.update({ consent: 'given' })
        return
      case 'unknown':
      case 'interrupted':
        if (news.kind === 'interrupted' || consent === 'given') {
          this.throw(
            'lost',
            interruption(exportName, peer, 'the peer stopped, or its time ran out there'),
          )
          return
        }
        this.update({ attempt: attempt + 1, consent: undefined })
        this.key = keyOfStep(this.step)
        this.mayStart = true
        return
      case 'busy':
      case 'lacks':
        this.mayStart = true
        return
      case 'running':
        return
    }
  }

  private async supply(peer: PublicKey, lacking: string[]): Promise<void> {
    const { bundles, residents, calls, clock } = this.parts
    const { bundle: bundleId } = residents.require(this.id)
    const bundle = bundles.require(bundleId)
    const manifest = bundles.manifest(bundleId)
    let batch = this.chunks.next(manifest, lacking)
    if (batch.size === 0)
      throw new AreError('conflict', 'It did not keep the code that it was sent.')
    while (batch.size > 0 && !this.isOver) {
      await calls.call(peer, supplyChunks, { bundle, chunks: [...batch.values()] })
      this.chunks.noteSent(batch)
      batch = this.chunks.next(manifest, lacking)
      this.heardAt = clock.now()
    }
  }

  private async fail(error: unknown): Promise<void> {
    const { tasks, signals } = this.parts
    if (isSilence(error)) {
      await signals.wait([`link:${this.step.peerKey}`], journeyLimits.movableSilenceMs / 8)
      return
    }
    const { exportName, peer, consent } = this.step
    const code = error instanceof AreError ? error.code : 'internal'
    const refusal = stepError(
      code,
      `${peer} did not run the step ${exportName}: ${messageOf(error)}`,
    )
    tasks.run(() =>
      this.throw(
        'late',
        consent === 'given' ? interruption(exportName, peer, messageOf(error)) : refusal,
      ),
    )
  }

  private finish(outcome: StepOutcome): void {
    if (!outcome.ok) {
      this.throw('threw', outcome.error)
      return
    }
    if (isValue(outcome.value)) {
      this.end('returned', outcome.value)
      return
    }
    this.throw('threw', stepError('invalid', `${this.step.peer} sent a value that cannot be read.`))
  }

  private watchSilence(): void {
    const { silenceMs } = journeyLimits
    if (this.step.deadline !== undefined && !this.step.isMovable) return
    const quietSince = this.heardAt ?? this.since
    this.cancelSilence = this.at(quietSince + silenceMs, () => {
      if ((this.heardAt ?? this.since) > quietSince) this.watchSilence()
      else this.lose(`was silent for ${silenceMs / second} s`)
    })
  }

  /** A timer of Node lasts at most 24 days. */
  private at(time: number, work: () => void): Cancel {
    const { tasks, clock } = this.parts
    const look = (): void => {
      if (clock.now() >= time) work()
      else cancel = tasks.after(time - clock.now(), look)
    }
    let cancel = tasks.after(time - clock.now(), look)
    return () => cancel()
  }

  private timeOut(): void {
    const { exportName, peer, peerKey = '', timeoutMs, consent } = this.step
    const why = `it did not end within ${timeoutMs} ms`
    if (!this.parts.calls.canReach(peerKey)) this.lose(`was not connected after ${timeoutMs} ms`)
    else if (consent) this.throw('late', interruption(exportName, peer, why))
    else
      this.throw(
        'late',
        stepError('timeout', `The step ${exportName} at ${peer} changed nothing: ${why}.`),
      )
  }

  private lose(how: string): void {
    const { exportName, peer, consent } = this.step
    const message = `${peer} ${how}, so the step ${exportName} has no result. It changed nothing. \`are peers\` shows who is there.`
    this.throw(
      'lost',
      consent
        ? interruption(exportName, peer, `the peer ${how}`)
        : stepError('unreachable', message),
    )
  }

  private update(changes: Partial<PendingStep>): void {
    this.step = { ...this.step, ...changes }
    this.parts.pendingSteps.update(this.id, this.step)
  }

  private throw(ending: 'threw' | 'lost' | 'late', error: TurnError): void {
    this.end(ending, JSON.stringify(error))
  }

  private end(ending: Parameters<OnEnd>[1], data: string): void {
    if (this.isOver) return
    this.stop()
    this.onEnd(this.step, ending, data)
  }
}

/** Another peer wrote it, and a body that could not decode it would never get past it. */
function isValue(encoded: string): boolean {
  try {
    return encoded.length + charsSaved(encoded) <= turnLimits.valueBytes
  } catch {
    return false
  }
}
