import assert from 'node:assert/strict'
import pLimit from 'p-limit'
import { errorOf } from '../../../agents/formats/error-record.ts'
import type { TurnInput, TurnOutcome } from '../../../agents/formats/turn.ts'
import { Journeys, JourneyTurn } from '../../../agents/guest/journey/journey-turn.ts'
import { RunningStep } from '../../../agents/guest/journey/running-step.ts'
import { survey } from '../../../agents/guest/survey.ts'
import { runTurn } from '../../../agents/guest/turn.ts'
import { hashOf } from '../../../crypto/hash.ts'
import { descriptionOf } from '../../../node/platform/sandbox/description.ts'
import type {
  Call,
  Code,
  Description,
  OpenStep,
  Sandbox,
  StepStart,
  Turn,
} from '../../../node/platform/sandbox/sandbox.ts'
import { promisesAtRest } from '../../../node/testing/world/world.ts'
import type { Machine } from './machine.ts'

/** Runs real agent classes and journeys by the guest runtime, without QuickJS. A turn takes simulated time. */
export class SimulatedSandbox implements Sandbox {
  readonly capacity = 2
  private readonly journeys = new Map<string, Journeys>()
  private readonly oneAtATime = pLimit(1)
  private readonly sources = new Map<string, string>()

  constructor(private readonly machine: Machine) {}

  async run(turn: Turn): Promise<TurnOutcome> {
    const { machine, sources } = this
    const { world } = machine
    const { codeKey, input } = turn
    if (!sources.has(codeKey)) sources.set(codeKey, turn.loadCode().source)
    world.emit('turnBegins', machine, input)
    await new Promise<void>(resolve => machine.after(world.pace.turnMs(), resolve))
    const exports = world.exportsOf(sources.get(codeKey)!)
    const outcome = input.journal
      ? await world.hold(this.runBody(codeKey, exports, input))
      : await runTurn(exports, input, turn.callService)
    world.note(() => {
      const did = outcome.ok ? outcome.effects.map(effect => effect.kind) : ['throws']
      return `${machine.name} runs ${input.name} (epoch ${input.epoch}) for ${input.event.kind}: ${did}`
    })
    world.emit('turnEnds', machine, turn, outcome)
    return outcome
  }

  openStep({ loadCode, input }: StepStart): OpenStep {
    const { machine } = this
    const { world } = machine
    const open = new Map<number, PromiseWithResolvers<string>>()
    const calls: Call[] = []
    let lastId = 0
    const callService = (service, method, args) => {
      calls.push({ id: ++lastId, service, method, args })
      return open.set(lastId, Promise.withResolvers()).get(lastId)!.promise
    }
    let step: RunningStep | undefined
    return {
      async advance(answers) {
        await new Promise<void>(resolve => machine.after(world.pace.turnMs(), resolve))
        if (!step) {
          step = new RunningStep(input, { callService, log() {} })
          void step.run(world.exportsOf(loadCode().source))
        }
        for (const { id, ok, text } of answers) {
          if (ok) open.get(id)!.resolve(text)
          else open.get(id)!.reject(errorOf(JSON.parse(text)))
          open.delete(id)
        }
        await world.hold(promisesAtRest())
        const outcome = step.outcome || open.size === 0 ? step.end() : { ok: true as const }
        return { ...outcome, calls: calls.splice(0), logs: [] }
      },
      close() {},
    }
  }

  /** Modules cannot be evaluated anew here, so the simulator's journeys keep no module variables. */
  private async runBody(codeKey: string, exports, input: TurnInput): Promise<TurnOutcome> {
    const { machine, journeys } = this
    if (!journeys.has(codeKey)) {
      const host = {
        instantiate: () => exports,
        now: () => machine.now(),
        digest: hashOf,
        log() {},
      }
      journeys.set(codeKey, new Journeys({ ...host, randomBytes: assert.fail }))
    }
    // As in QuickJS, one turn at a time has a bundle's instance.
    return this.oneAtATime(async () => {
      const turn = new JourneyTurn(journeys.get(codeKey)!, input, input.journal!)
      while (turn.advance()) await promisesAtRest()
      return structuredClone(turn.end())
    })
  }

  async describe({ source }: Code, exportName: string): Promise<Description> {
    return descriptionOf(survey(this.machine.world.exportsOf(source), exportName))
  }

  async close(): Promise<void> {}
}
