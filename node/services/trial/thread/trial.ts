// Tries examples on the functions of one loaded package.
import { literalOf } from '../../../../agents/formats/literal.ts'
import type { TrialHit } from '../../../../agents/sdk/trial.ts'
import { oneLine } from '../../warehouse/manifest.ts'
import { trialLimits } from '../limits.ts'
import type { Task, Verdict } from '../messages.ts'
import { argumentsOf, type Export, hitOf, isNamed } from './exports.ts'
import type { Image } from './image.ts'
import { GuestError, Machine, Wrecked } from './machine.ts'
import type { ModuleTree } from './module-tree.ts'

interface Question {
  args: string
  expected: string
}

/** One call that is still to be made. */
interface Attempt {
  subject: Export
  /** Counts through the examples again and again, with other random numbers each time. */
  run: number
  drewRandom: boolean
  isAsync: boolean
}

/** As in agents/trial/main.ts. */
const pending = '?'
/** A guard starts a thread, so one serves for as many calls as begin within this time. */
const batchMs = 50
const namedStops = 3

/** Kept from one package to the next, since a rewind costs far less than a new instance. */
let spare: Machine | undefined

export class Trial {
  private readonly questions: Question[]
  private readonly budget: { ticks: number; timeoutMs: number }
  private readonly hits: TrialHit[] = []
  private readonly stopped: string[] = []
  /** The last is the next. */
  private readonly attempts: Attempt[] = []
  private lacking: string | undefined

  constructor(
    private readonly task: Task,
    private readonly image: Image,
    private readonly tree: ModuleTree,
  ) {
    this.budget = task.export === undefined ? trialLimits.call : trialLimits.namedCall
    this.questions = task.examples.map(example => ({
      args: argumentsOf(example),
      expected: literalOf(example.result, { sorted: true }),
    }))
  }

  async run(): Promise<Verdict> {
    const { export: name, plan } = this.task
    const chosen = this.image.exports.filter(each => name === undefined || isNamed(each, name))
    if (this.questions.length === 0) {
      const shown = chosen.slice(0, trialLimits.hitsPerPackage)
      return { hits: shown.map(each => hitOf(plan[0], each, undefined, false)) }
    }
    for (const subject of distinctFunctions(chosen).reverse()) {
      this.attempts.push({ subject, run: 0, drewRandom: false, isAsync: false })
    }
    const deadline = performance.now() + trialLimits.packageMs
    while (this.hasWork() && performance.now() < deadline) {
      if (!spare?.canTake(this.image.state)) spare = await Machine.from(this.image.state, this.tree)
      this.runBatch(spare)
    }
    const reason = this.shortfall()
    return { hits: this.hits, ...(reason && { reason: oneLine(reason, 300) }) }
  }

  private hasWork(): boolean {
    return (
      this.attempts.length > 0 &&
      this.stopped.length < trialLimits.stoppedCalls &&
      this.hits.length < trialLimits.hitsPerPackage
    )
  }

  private runBatch(machine: Machine): void {
    const end = performance.now() + batchMs
    try {
      machine.guard(batchMs + this.budget.timeoutMs, () => {
        do this.step(machine, this.attempts.at(-1) as Attempt)
        while (this.hasWork() && performance.now() < end && machine.canTake(this.image.state))
      })
    } catch (error) {
      if (!(error instanceof Wrecked)) throw error
      const culprit = this.attempts.pop()
      if (culprit) this.stopped.push(culprit.subject.path)
    }
  }

  private step(machine: Machine, attempt: Attempt): void {
    const fits = this.call(machine, attempt)
    const { ticksLeft, drewRandom, lacking } = machine.conduct
    if (ticksLeft < 0) this.stopped.push(attempt.subject.path)
    this.lacking ??= lacking?.message
    attempt.drewRandom ||= drewRandom
    attempt.run++
    // A hit is confirmed by a second round. Luck must not pass for a result.
    const rounds = attempt.drewRandom ? trialLimits.randomRuns : 2
    if (fits && attempt.run < rounds * this.questions.length) return
    this.attempts.pop()
    const { plan, examples } = this.task
    if (fits) this.hits.push(hitOf(plan[0], attempt.subject, examples[0], attempt.isAsync))
  }

  /** Every call starts from the package as it was just after loading. */
  private call(machine: Machine, attempt: Attempt): boolean {
    const { args, expected } = this.questions[attempt.run % this.questions.length] as Question
    const keys = JSON.stringify(attempt.subject.keys)
    machine.rewind(this.image.state, this.tree)
    machine.begin(this.budget.ticks, attempt.run + 1)
    try {
      const first = machine.evaluate(`__trial.call(${keys}, [${args}], ${expected.length})`)
      if (first !== pending && first !== expected) return false
      attempt.isAsync ||= first === pending
      // What it has left to do must not fail either, or Node would exit.
      machine.settle()
      if (machine.evaluate('__trial.outcome()') !== expected) return false
    } catch (error) {
      if (error instanceof GuestError) return false
      throw error
    }
    const { ticksLeft, diverged, lacking, unhandledRejections } = machine.conduct
    return ticksLeft >= 0 && !diverged && !lacking && unhandledRejections <= 0
  }

  private shortfall(): string | undefined {
    const { stopped, attempts, hits } = this
    const gaps = []
    if (this.lacking) gaps.push(this.lacking)
    if (stopped.length > 0) {
      const others = stopped.length > namedStops ? ` and ${stopped.length - namedStops} more` : ''
      const advice =
        this.task.export === undefined ? ' Name one with --export to give it longer.' : ''
      gaps.push(`${stopped.slice(0, namedStops).join(', ')}${others} ran too long.${advice}`)
    }
    if (attempts.length > 0 && hits.length < trialLimits.hitsPerPackage) {
      gaps.push(`No time was left for ${attempts.length} of its functions.`)
    }
    if (!this.image.complete) gaps.push('It has too many exports to try them all.')
    return gaps.length > 0 ? `Tried in part. ${gaps.join(' ')}` : undefined
  }
}

/** Each function under the first of its names. */
function distinctFunctions(exports: Export[]): Export[] {
  const seen = new Set<number | undefined>([undefined])
  return exports.filter(({ functionId }) => !seen.has(functionId) && seen.add(functionId))
}
