// The simulated world with no faults of its own, for tests that stage one.
import type { Message } from '../../agents/formats/message.ts'
import { decode, decodeInSandbox, encode } from '../../agents/formats/state-codec.ts'
import type { BuiltInAgent } from '../../node/kernel/management/built-ins.ts'
import { giveOrder } from '../../node/kernel/management/control.ts'
import { launch } from '../../node/kernel/management/launch.ts'
import type { Order, Receipt } from '../../node/kernel/management/orders.ts'
import { upgrade } from '../../node/kernel/management/upgrade/request.ts'
import { idOf, isFrozen, type Resident } from '../../node/kernel/persistence/resident.ts'
import type { HostService } from '../../node/kernel/turns/services.ts'
import { Machine } from './world/machine.ts'
import type { Frame } from './world/network.ts'
import { Random } from './world/random.ts'
import { World } from './world/world.ts'

interface LaunchOptions {
  name?: string
  lifetimeMs?: number
  resources?: { path: string; bytes: Uint8Array }[]
  /** The bundle's other classes, for `spawn`. */
  exports?: object
}

const bundles = new Map<unknown, Record<string, unknown>>()

/** A machine, with what its operator can do and see. */
export class Peer extends Machine {
  launch(Agent: { name: string }, args?: unknown, options: LaunchOptions = {}): string {
    const { exports, resources = [], ...terms } = options
    if (!bundles.has(Agent)) bundles.set(Agent, { default: Agent, ...exports })
    return launch(this.core, {
      content: { code: this.world.codeFor(bundles.get(Agent)!), resources },
      exportName: 'default',
      className: Agent.name,
      args: encode(args),
      ...terms,
    })
  }

  provide(name: string, service: HostService): void {
    this.core.services.set(name, service)
    this.world.on('booted', machine => machine === this && this.core.services.set(name, service))
  }

  /** Builds agents into this peer, in this life and the later ones. */
  buildIn(agents: BuiltInAgent[]): void {
    const add = () => {
      for (const agent of agents) this.core.builtIns.add(agent)
      this.core.builtIns.open()
    }
    add()
    this.world.on('booted', machine => machine === this && add())
  }

  order(agent: string, kind: Order['kind'], fields = {}): Promise<Receipt> {
    return this.world.awaiting(giveOrder(this.core, agent, { kind, ...fields } as Order))
  }

  startUpgrade(agent: string, Agent: unknown, { exports, resources }: LaunchOptions = {}) {
    if (!bundles.has(Agent)) bundles.set(Agent, { default: Agent, ...exports })
    const code = this.world.codeFor(bundles.get(Agent)!)
    return upgrade(this.core, agent, { code, resources })
  }

  upgrade(agent: string, Agent: unknown, options?: LaunchOptions) {
    return this.world.awaiting(this.startUpgrade(agent, Agent, options))
  }

  recover(agent: string, checkpointId?: number) {
    return this.world.awaiting(this.core.recovery.recover(agent, checkpointId))
  }

  /** Returns the list that the answers will be added to. */
  tell(agent: string, content: unknown, fields = {}): Partial<Message<any>>[] {
    const answers: Partial<Message<any>>[] = []
    const draft = { performative: 'request', content: encode(content), ...fields }
    this.core.userDesk.send(agent, draft, ({ performative, sender, content }) =>
      answers.push({ performative, sender, content: decode(content) }),
    )
    return answers
  }

  /** Waits for the end of an agent of this home. Rejects if it did not finish by itself. */
  async resultOf(agent: string, timeoutMs?: number): Promise<any> {
    await this.world.until(() => this.core.dock.outcomes.has(agent), timeoutMs)
    const outcome = this.core.dock.outcomes.require(agent)
    if ('error' in outcome) throw new Error(outcome.error)
    return decode(outcome.result)
  }

  eventsOf(agent: string): any[] {
    return this.core.dock.events.page(agent, 0, Infinity).map(({ value }) => decode(value))
  }

  logOf(agent: string): string {
    const lines = this.core.dock.logs.page(agent, 0, Infinity)
    return lines.map(({ text }) => text).join('\n')
  }

  copyOf(agent: string): Resident | undefined {
    const position = this.core.positions.get(agent)
    return position && this.core.residents.get(idOf({ name: agent, born: position.born }))
  }

  runs(agent: string): boolean {
    const copy = this.isUp ? this.copyOf(agent) : undefined
    return copy !== undefined && !copy.ended && !isFrozen(copy)
  }

  stateOf(agent: string): any {
    return decodeInSandbox(this.core.residents.states.require(idOf(this.copyOf(agent)!)))
  }
}

export class Stage extends World {
  /** Every frame that has been sent. */
  readonly frames: Frame[] = []

  constructor(names: string[]) {
    super(new Random(1), names, Peer)
    this.on('sent', frame => this.frames.push(frame))
  }

  sent(kind: string): Frame[] {
    return this.frames.filter(frame => frame.kind === kind)
  }

  /** Stops while the frame is still on the wire. */
  async untilSent(kind: string, times = 1): Promise<void> {
    const wanted = this.sent(kind).length + times
    await this.until(() => this.sent(kind).length >= wanted)
  }

  /** The names of the peers where the agent can run. */
  hostsOf(agent: string): string[] {
    return (this.machines as Peer[]).filter(peer => peer.runs(agent)).map(peer => peer.name)
  }
}

/** Peers that are up and connected. */
export async function network<Name extends string>(...names: Name[]) {
  const world = new Stage(names)
  for (const machine of world.machines) machine.start()
  await world.run(100)
  const peers = Object.fromEntries(names.map(name => [name, world.machine(name)]))
  return { world, ...(peers as Record<Name, Peer>) }
}
