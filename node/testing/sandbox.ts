import { randomUUID } from 'node:crypto'
import type { TurnOutcome } from '../../agents/formats/turn.ts'
import { turnLimits } from '../limits.ts'
import type { Log } from '../platform/log.ts'
import { openSandbox } from '../platform/sandbox/quickjs-sandbox.ts'
import type {
  Description,
  OpenStep,
  Sandbox,
  StepStart,
  Turn,
} from '../platform/sandbox/sandbox.ts'
import type { Machine } from './world/machine.ts'

const ignore = (): void => {}
const log: Log = { debug: ignore, info: ignore, warn: ignore, error: console.error }

/** One for all tests, since a thread's start is dear. While idle it keeps no process alive. */
const threads = openSandbox({ log })

/** The real sandbox, for one life of a machine. The world's turns run singly, so a test repeats exactly. */
export class TestSandbox implements Sandbox {
  readonly capacity = turnLimits.threads
  /** Module variables must not outlast a move or a crash, or a test would hide their misuse. */
  private readonly life = randomUUID()

  constructor(private readonly machine: Machine) {}

  async run(turn: Turn): Promise<TurnOutcome> {
    const { machine } = this
    const { world } = machine
    world.emit('turnBegins', machine, turn.input)
    await new Promise<void>(resolve => machine.after(world.pace.turnMs(), resolve))
    return world.hold(
      threads.run({
        ...turn,
        codeKey: `${this.life} ${turn.codeKey}`,
        stopsClock: true,
        // Credits must not depend on the speed of the computer that runs the test.
        onTime: () => turn.onTime?.(0),
      }),
    )
  }

  describe(...request: Parameters<Sandbox['describe']>): Promise<Description> {
    return this.machine.world.hold(threads.describe(...request))
  }

  openStep(start: StepStart): OpenStep {
    const { machine } = this
    const step = threads.openStep({
      ...start,
      owner: 'tests',
      codeKey: `${this.life} ${start.codeKey}`,
    })
    return {
      advance: (answers, { onTime }) =>
        machine.world.hold(step.advance(answers, { now: machine.now(), onTime: () => onTime(0) })),
      close: step.close,
    }
  }

  async close(): Promise<void> {}
}
