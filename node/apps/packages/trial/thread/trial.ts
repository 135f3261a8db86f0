// Tries examples on the functions of one loaded package.

import type { Snapshot } from 'quickjs-wasi'
import type { TrialHit } from '../../../../../agents/apps/packages/sdk/trial.ts'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { Preempted } from '../../../../platform/threads/cpu-limit.ts'
import { CpuStopwatch } from '../../../../platform/threads/cpu-time.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import { trialLimits } from '../limits.ts'
import type { Examination, Verdict } from '../messages.ts'
import { call, type Question, questionOf } from './call.ts'
import { byFunction, type Export, isNamed } from './exports.ts'
import { hitOf, pathIn } from './hit.ts'
import { type Image, type LoadedPackage, stateOf } from './image.ts'
import { type Machine, MachineCrash } from './machine.ts'
import type { ModuleTree } from './module-tree.ts'
import { machineFor } from './spare-machine.ts'

/** The calls that are still to be made of one function. */
interface Attempt {
  subject: Export
  /** The names under which it is confirmed if it fits. Absent in a confirmation. */
  names?: Export[]
  /** Counts through the examples again and again, with other random numbers each time. */
  run: number
  drewRandom?: boolean
  isAsync?: boolean
  wasLate?: boolean
}

/** A guard starts a thread, so one serves for as many calls as begin within this time. */
const batchMs = 50
const namedStops = 3

export class Trial {
  private readonly questions: Question[]
  private readonly budget: { ticks: number; timeoutMs: number }
  private readonly stopwatch = new CpuStopwatch()
  private readonly hits = new Map<string, TrialHit>()
  private readonly stopped: string[] = []
  /** The last is the next. */
  private attempts: Attempt[] = []
  private leftOut = 0
  private lacking: string | undefined

  constructor(
    private readonly root: PackageVersion,
    private readonly task: Examination,
    private readonly tree: ModuleTree,
    private readonly blank: Snapshot,
  ) {
    this.budget = task.export === undefined ? trialLimits.call : trialLimits.namedCall
    this.questions = task.examples.map(questionOf)
  }

  async run({ images, complete, mainFailure }: LoadedPackage): Promise<Verdict> {
    for (const image of images) {
      await this.tryModule(image)
      // Side modules would only repeat the answer.
      if (image.subpath === '' && this.hits.size > 0) break
    }
    const gaps = this.gaps()
    if (!complete) gaps.push('It has too many exports to try them all.')
    if (mainFailure) gaps.push(`Its main module was left out. ${mainFailure}`)
    const reason = oneLine(`Tried in part. ${gaps.join(' ')}`, trialLimits.reasonChars)
    return { hits: [...this.hits.values()], ...(gaps.length > 0 && { reason }) }
  }

  private async tryModule(image: Image): Promise<void> {
    const { export: name } = this.task
    const chosen = image.exports.filter(
      ({ path }) => name === undefined || isNamed(pathIn(image.subpath, path), name),
    )
    if (this.questions.length === 0) {
      for (const subject of chosen) this.note(image, subject, false)
      return
    }
    this.attempts = byFunction(chosen)
      .map(names => ({ subject: names[0], names, run: 0 }))
      .reverse()
    if (this.attempts.length === 0) return
    const state = stateOf(image, this.blank)
    while (this.hasWork()) {
      const machine = await machineFor(state, this.tree, { isFresh: this.needsFreshSandbox() })
      this.runBatch(machine, image, state)
    }
    this.leftOut += this.attempts.length
  }

  private hasWork(): boolean {
    return (
      this.attempts.length > 0 &&
      this.stopped.length < trialLimits.stoppedCalls &&
      this.hits.size < trialLimits.hitsPerPackage &&
      !this.stopwatch.exceeds(trialLimits.packageMs)
    )
  }

  private needsFreshSandbox(): boolean {
    const next = this.attempts.at(-1)
    return next?.run === 0 && !next.names
  }

  private runBatch(machine: Machine, image: Image, state: Snapshot): void {
    const end = performance.now() + batchMs
    const goesOn = (): boolean =>
      this.hasWork() &&
      performance.now() < end &&
      machine.canTake(state) &&
      !this.needsFreshSandbox()
    let attempt = this.attempts.at(-1) as Attempt
    const patience = attempt.wasLate ? trialLimits.secondTryFactor : 1
    try {
      machine.guard(batchMs + patience * this.budget.timeoutMs, () => {
        do {
          attempt = this.attempts.at(-1) as Attempt
          machine.begin(this.budget.ticks, attempt.run + 1)
          // Every call starts from the module as it was just after loading.
          machine.rewind(state, this.tree)
          this.step(machine, image, attempt)
        } while (goesOn())
      })
    } catch (error) {
      if (error instanceof Preempted) return
      if (!(error instanceof MachineCrash)) throw error
      if (attempt !== this.attempts.at(-1)) return
      // With ticks to spare it was in a built-in, which may be slow and not stuck.
      if (machine.conduct.ticksLeft >= 0 && !attempt.wasLate) attempt.wasLate = true
      else {
        this.attempts.pop()
        this.stopped.push(pathIn(image.subpath, attempt.subject.path))
      }
    }
  }

  private step(machine: Machine, image: Image, attempt: Attempt): void {
    const { subject, names } = attempt
    const question = this.questions[attempt.run % this.questions.length] as Question
    const answer = call(machine, subject.keys, question)
    attempt.run++
    const { ticksLeft, drewRandom, lacking } = machine.conduct
    if (ticksLeft < 0) this.stopped.push(pathIn(image.subpath, subject.path))
    this.lacking ??= lacking?.message
    attempt.drewRandom ||= drewRandom
    attempt.isAsync ||= answer === 'resolved'

    // Luck must not pass for a result.
    const rounds = attempt.drewRandom && !names ? trialLimits.randomRuns : 1
    if (answer !== 'wrong' && attempt.run < rounds * this.questions.length) return
    this.attempts.pop()
    if (answer === 'wrong') return
    if (names) this.attempts.push(...names.map(name => ({ subject: name, run: 0 })).reverse())
    else this.note(image, subject, attempt.isAsync)
  }

  private note({ subpath, file }: Image, subject: Export, isAsync: boolean): void {
    const { examples } = this.task
    if (this.hits.size >= trialLimits.hitsPerPackage) return
    const hit = hitOf({ ...this.root, subpath, file }, subject, examples[0], isAsync)
    if (!this.hits.has(hit.export)) this.hits.set(hit.export, hit)
  }

  private gaps(): string[] {
    const stopped = [...new Set(this.stopped)]
    const gaps = this.lacking ? [this.lacking] : []
    if (stopped.length > 0) {
      const others = stopped.length > namedStops ? ` and ${stopped.length - namedStops} more` : ''
      gaps.push(`${stopped.slice(0, namedStops).join(', ')}${others} ran too long.`)
      if (this.task.export === undefined) gaps.push('Name one with --export to give it longer.')
    }
    if (this.hits.size >= trialLimits.hitsPerPackage) {
      gaps.push(`Only its first ${trialLimits.hitsPerPackage} hits are shown.`)
    } else if (this.leftOut > 0) gaps.push(`No time was left for ${this.leftOut} of its functions.`)
    return gaps
  }
}
