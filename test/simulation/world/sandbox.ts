import type { TurnOutcome } from '../../../agents/formats/turn.ts'
import { survey } from '../../../agents/guest/survey.ts'
import { runTurn } from '../../../agents/guest/turn.ts'
import { descriptionOf } from '../../../node/platform/sandbox/description.ts'
import type { Code, Description, Sandbox, Turn } from '../../../node/platform/sandbox/sandbox.ts'
import type { Machine } from './machine.ts'

/** Runs real agent classes by the guest runtime, without QuickJS. A turn takes simulated time. */
export class SimulatedSandbox implements Sandbox {
  readonly capacity = 2
  private readonly sources = new Map<string, string>()

  constructor(private readonly machine: Machine) {}

  async run(turn: Turn): Promise<TurnOutcome> {
    const { machine, sources } = this
    const { world } = machine
    const { codeKey, input } = turn
    if (!sources.has(codeKey)) sources.set(codeKey, turn.loadCode().source)
    world.emit('turnBegins', machine, input)
    await new Promise<void>(resolve => machine.after(world.pace.turnMs(), resolve))
    const outcome = await runTurn(world.exportsOf(sources.get(codeKey)!), input, turn.callService)
    world.note(() => {
      const did = outcome.ok ? outcome.effects.map(effect => effect.kind) : ['throws']
      return `${machine.name} runs ${input.name} (epoch ${input.epoch}) for ${input.event.kind}: ${did}`
    })
    world.emit('turnEnds', machine, turn, outcome)
    return outcome
  }

  async describe({ source }: Code, exportName: string): Promise<Description> {
    return descriptionOf(survey(this.machine.world.exportsOf(source), exportName))
  }

  async close(): Promise<void> {}
}
