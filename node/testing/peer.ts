import { statSync } from 'node:fs'
import { homeOf } from '../../agents/formats/names.ts'
import { toJson } from '../../agents/formats/state-codec.ts'
import type { Management } from '../apps/app-host.ts'
import type { Fleet } from '../apps/fleet/fleet.ts'
import { schedule } from '../apps/fleet/operations/schedules.ts'
import type { Context } from '../apps/fleet/parts.ts'
import { launchFor } from '../apps/fleet/placements.ts'
import { peersOf } from '../apps/fleet/targets.ts'
import { encodeGiven } from '../doors/api/input.ts'
import { dockedAs } from '../doors/api/operations/dock.ts'
import { launchInput, orderOf } from '../doors/api/operations/launch.ts'
import { newCodeInput, newCodeOf } from '../doors/api/operations/upgrade.ts'
import { AreError } from '../errors.ts'
import type { RunOptions, ScheduleOptions } from '../index.ts'
import type { Kernel } from '../kernel/kernel.ts'
import type { Received } from '../kernel/mail/letter.ts'
import { explainDeadEnd, giveOrder, look } from '../kernel/management/control.ts'
import { launch, storeOrder } from '../kernel/management/launch.ts'
import { upgrade } from '../kernel/management/upgrade/request.ts'
import { isHad } from '../kernel/persistence/desks.ts'
import { agentNamed, checked, pathSchema, patienceSchema } from './arguments.ts'
import { codeInput } from './code-input.ts'
import { Group } from './group.ts'
import { stepStubOptions, stubbedStep } from './step-stubs.ts'
import { stubbed } from './stubs.ts'
import { shown, type TestMachine } from './test-machine.ts'
import type { TestWorld } from './test-world.ts'
import type {
  Patience,
  StepStub,
  StepStubOptions,
  TestGroup,
  TestPeer,
  UpgradeOptions,
} from './types.ts'

export class Peer implements TestPeer {
  readonly name: string

  constructor(
    private readonly world: TestWorld,
    private readonly machine: TestMachine,
  ) {
    this.name = machine.name
  }

  run(file: string | URL, { at, ...options }: RunOptions = {}): Promise<string> {
    return this.call(async core => {
      const order = await orderOf(core, await codeInput(launchInput, file, options))
      const [peer] = at === undefined ? [] : peersOf(core, [at])
      return peer ? launchFor(core, storeOrder(core, order), peer).name : launch(core, order)
    })
  }

  upgrade(
    given: string,
    file: string | URL,
    options: UpgradeOptions = {},
  ): Promise<{ agent: string; version: number }> {
    return this.call(async core => {
      const code = await newCodeOf(await codeInput(newCodeInput, file, options))
      const upgraded = upgrade(core, agentNamed(core, given), code)
      const { agent, version } = await this.world.outcomeOf(upgraded)
      return { agent, version }
    })
  }

  schedule(file: string | URL, options: ScheduleOptions): Promise<string> {
    return this.call(async (core, fleet) => {
      const { at, tz = 'UTC', ...terms } = { ...options }
      const peers = typeof at === 'string' && at !== 'all' && at !== 'all+guests' ? [at] : at
      const input = await codeInput(schedule.input, file, { ...terms, at: peers, tz })
      // It needs nothing of a peer but these.
      return (await schedule.run(input, { core: core as Management, fleet } as Context<never>))
        .schedule
    })
  }

  unschedule(name: string): Promise<void> {
    return this.call((_, fleet) => fleet.schedules.remove(name))
  }

  runsOf(name: string): Promise<string[]> {
    return this.call((_, { schedules }) => {
      schedules.get(name)
      return schedules.runsOf(name).map(run => run.name)
    })
  }

  group(name: string): TestGroup {
    return new Group(this.world, name, work => this.call(work))
  }

  result(given: string, options: Patience = {}): Promise<unknown> {
    return this.atDock(given, async ({ dock }, agent) => {
      const { timeoutMs } = checked('result', patienceSchema, options)
      const failure = (): string | undefined => dock.get(agent)?.failure
      await this.world.waitFor(() => dock.outcomes.has(agent) || !!failure(), timeoutMs)
      const outcome = dock.outcomes.get(agent)
      if (outcome && 'result' in outcome) return shown(outcome.result)
      const error = outcome?.error ?? failure()
      if (error !== undefined) throw new AreError('conflict', error)
      throw this.tooLate(`${agent} is still running`, timeoutMs)
    })
  }

  send(agent: string, content: unknown, { performative = 'request' } = {}): Promise<void> {
    return this.call(async core => {
      const answer = await this.write(core, agent, { performative, content }, 0)
      if (answer && isHad(answer.sender))
        throw new AreError('not-found', Object(toJson(answer.content)).reason)
    })
  }

  ask(agent: string, content: unknown, options: Patience = {}): ReturnType<TestPeer['ask']> {
    return this.call(async core => {
      const { timeoutMs } = checked('ask', patienceSchema, options)
      const answer = await this.write(core, agent, { performative: 'request', content }, timeoutMs)
      if (!answer) throw this.tooLate(`${agent} has not answered`, timeoutMs)
      const { performative, sender } = answer
      return { performative, sender, content: await shown(answer.content) }
    })
  }

  events(given: string): Promise<unknown[]> {
    return this.atDock(given, ({ dock }, agent) =>
      Promise.all(dock.events.page(agent, 0, Infinity).map(({ value }) => shown(value))),
    )
  }

  logs(given: string): Promise<string[]> {
    return this.atDock(given, ({ dock }, agent) =>
      dock.logs.page(agent, 0, Infinity).map(({ text }) => text),
    )
  }

  inspect(given: string): ReturnType<TestPeer['inspect']> {
    return this.call(async core => {
      const agent = agentNamed(core, given)
      const reached = await this.world.outcomeOf(look(core, agent, 'inspect'))
      if (reached.kind !== 'found') throw explainDeadEnd(core, agent, reached)
      const { position, inspection } = reached.value
      const waits = inspection?.journey?.waits
      const data = await shown(inspection?.state ?? 'null')
      return { at: core.nameOf(position.peer), data, ...(waits && { waits }) }
    })
  }

  kill(agent: string): Promise<void> {
    return this.call(async core => {
      await this.world.outcomeOf(giveOrder(core, agentNamed(core, agent), { kind: 'kill' }))
    })
  }

  retry(agent: string): Promise<void> {
    return this.call(async core => {
      await this.world.outcomeOf(giveOrder(core, agentNamed(core, agent), { kind: 'retry' }))
    })
  }

  share(name: string, given: string | URL): void {
    const folder = checked('share', pathSchema, given)
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new AreError('invalid', `${folder} is not a folder. Make it before you share it.`)
    this.machine.shares[name] = { folder, level: 'member' }
  }

  stub(service: string, methods: object): void {
    this.machine.stub(service, stubbed(this.machine, service, methods))
  }

  stubStep(name: string, stub: StepStub, options: StepStubOptions = {}): void {
    if (typeof name !== 'string' || typeof stub !== 'function')
      throw new AreError('invalid', "stubStep takes the step's name, and a function of its input.")
    const terms = checked('stubStep', stepStubOptions, options)
    this.machine.stepStubs.set(name, stubbedStep(this.machine, stub, terms))
  }

  crash(): Promise<void> {
    return this.world.call(() => this.machine.crash())
  }

  restart(): Promise<void> {
    return this.world.call(() => this.machine.restart())
  }

  private call<T>(work: (core: Kernel, fleet: Fleet) => T | Promise<T>): Promise<T> {
    return this.world.call(() => {
      if (this.machine.isUp) return work(this.machine.core, this.machine.fleet)
      throw new AreError('unreachable', `${this.name} has crashed. Call its restart() first.`)
    })
  }

  private atDock<T>(
    given: string,
    read: (core: Kernel, agent: string) => T | Promise<T>,
  ): Promise<T> {
    return this.call(async core => {
      const agent = agentNamed(core, given)
      if (homeOf(agent) !== this.name)
        throw new AreError('not-found', `Ask ${homeOf(agent)}: all that ${agent} sends goes there.`)
      const { name } = await this.world.outcomeOf(dockedAs(core, agent))
      return read(core, name)
    })
  }

  private async write(
    core: Kernel,
    agent: string,
    { performative, content }: { performative: string; content: unknown },
    timeoutMs: number,
  ): Promise<Received | undefined> {
    let answer: Received | undefined
    const draft = { performative, content: encodeGiven(content, 'content') }
    const letter = core.userDesk.send(agentNamed(core, agent), draft, message => {
      answer ??= message
    })
    await this.world.waitFor(() => answer !== undefined, timeoutMs).finally(letter.close)
    return answer
  }

  private tooLate(what: string, timeoutMs: number): AreError {
    const off = this.world.machines.filter(({ isUp }) => !isUp).map(({ name }) => name)
    const hint = off.length > 0 ? ` Crashed: ${off.join(', ')}.` : ''
    const message = `${what} after ${timeoutMs} ms of simulated time.${hint} If it needs longer, give timeoutMs.`
    return new AreError('timeout', message)
  }
}
