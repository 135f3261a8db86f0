import { encode } from '../../../agents/formats/state-codec.ts'
import { chunkBytes } from '../../../crypto/bundle.ts'
import { AreError } from '../../../node/errors.ts'
import { listAgents } from '../../../node/kernel/management/census.ts'
import { giveOrder, look } from '../../../node/kernel/management/control.ts'
import { evacuate } from '../../../node/kernel/management/evacuation.ts'
import { launch } from '../../../node/kernel/management/launch.ts'
import type { Order } from '../../../node/kernel/management/orders.ts'
import { upgrade } from '../../../node/kernel/management/upgrade/request.ts'
import { deskId, userOf } from '../../../node/kernel/persistence/desks.ts'
import { Biography } from '../rules/history.ts'
import { liveCopiesOf } from '../rules/ownership.ts'
import type { Referee } from '../rules/referee.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import { roamerFor, type Script } from './roamer.ts'

const atlas = Buffer.alloc(1.2 * chunkBytes, 'an atlas of the world')

/** The people at the keyboards: they launch agents, write to them and order them about. */
export class Operator {
  readonly users = new Map<Machine, Biography>()
  private readonly exports
  private version = 0

  constructor(
    private readonly world: World,
    private readonly referee: Referee,
    private readonly script: Script,
    /** Where agents are launched. */
    private readonly homes: Machine[],
  ) {
    this.exports = { default: roamerFor(script) }
    for (const machine of world.machines) {
      const user = new Biography(deskId(userOf(machine.name)))
      // Nobody listens for a user's failure notices, as if the user had ended.
      user.ended = true
      this.users.set(machine, user)
    }
  }

  launch(at?: Machine): void {
    const { random } = this.world
    const name = random.chance(0.2) ? 'keeper' : undefined
    const order = {
      content: {
        code: this.world.codeFor(this.exports),
        resources: random.chance(0.08) ? [{ path: 'atlas', bytes: atlas }] : [],
      },
      exportName: 'default',
      className: 'Roamer',
      args: encode({ isHeavy: random.chance(0.03) }),
      name,
      lifetimeMs: random.chance(0.1) ? random.between(100, 20_000) : undefined,
    }
    const home = name ? this.homes[0] : (at ?? random.pick(this.homes))
    this.at(home, 'launches an agent', async () => {
      const agent = launch(home.core, order)
      const { born } = home.core.dock.get(agent)!
      this.referee.rollbacks.checkIdentity(home, agent)
      this.referee.times.noteLaunch(home, born, order.lifetimeMs)
    })
  }

  meddle(): void {
    const { random, machines } = this.world
    const agent = random.pick(this.referee.history.all())
    if (!agent) return
    const anywhere = random.pick(machines)
    random.weighted([
      [4, () => this.order(agent, { kind: 'move', peer: anywhere.name })],
      [2, () => this.order(agent, { kind: 'suspend' })],
      [2, () => this.order(agent, { kind: 'resume' })],
      [2, () => this.order(agent, { kind: 'retry' })],
      [2, () => this.order(agent, { kind: 'kill' })],
      [4, () => this.upgrade(agent)],
      [2, () => this.launch()],
      [3, () => this.write(anywhere, agent)],
      [1, () => this.at(anywhere, 'inspects', () => look(anywhere.core, agent.name, 'inspect'))],
      [1, () => this.at(anywhere, 'lists agents', () => listAgents(anywhere.core))],
      [0.5, () => this.evacuate(anywhere)],
    ])()
  }

  recover(agent: Biography): void {
    const home = this.world.machine(agent.home)
    for (const bearer of this.referee.history.bearersOf(agent.name)) bearer.recoveryOrdered = true
    this.at(home, `recovers ${agent.name}`, () => home.core.recovery.recover(agent.name))
  }

  resumeAll(): void {
    for (const agent of this.referee.history.all()) {
      for (const { machine, resident } of liveCopiesOf(this.world, agent.id)) {
        if (resident.suspended) this.order(agent, { kind: 'resume' }, machine)
      }
    }
  }

  /** Writes to every live agent. Returns those that have yet to answer. */
  probeAll(from: Machine): Set<string> {
    const silent = new Set<string>()
    for (const agent of this.referee.history.all()) {
      if (liveCopiesOf(this.world, agent.id).length === 0) continue
      silent.add(agent.name)
      this.write(from, agent, 'probe', ({ sender }) => silent.delete(sender))
    }
    return silent
  }

  private order(agent: Biography, order: Order, from = this.world.machine(agent.home)): void {
    const what = `orders ${agent.name} to ${Object.values(order).join(' to ')}`
    this.at(from, what, () => giveOrder(from.core, agent.name, order))
  }

  /** Mostly to the next version, and now and then with new code for the last one, or an earlier. */
  private upgrade({ name, home }: Biography): void {
    const { world } = this
    const version = world.random.chance(0.7)
      ? ++this.version
      : world.random.between(0, this.version)
    const Roamer = Object.assign(class Roamer extends this.exports.default {}, { version })
    const resources = world.random.chance(0.1) ? [{ path: 'map', bytes: atlas }] : undefined
    const content = { code: world.codeFor({ default: Roamer }), resources }
    const from = world.machine(home)
    const command = () => upgrade(from.core, name, content)
    this.at(from, `upgrades ${name} to version ${version}`, () => command().catch(command))
  }

  write(from: Machine, { name }: Biography, performative = 'inform', onAnswer = _ => {}) {
    this.at(from, `writes to ${name}`, async () => {
      const { referee } = this
      const content = encode(this.script.unique())
      from.core.userDesk.send(name, { performative, content }, onAnswer)
      referee.whenSynced(from, () =>
        referee.mail.noteSent(this.users.get(from)!, content, [name], {}),
      )
    })
  }

  private evacuate(machine: Machine): void {
    const { core } = machine
    this.at(machine, 'evacuates', async () => {
      await evacuate(core)
      core.arrivals.closedBecause = undefined
    })
  }

  /** A command may be refused, but only with a message for the user. */
  private at(machine: Machine, what: string, command: () => Promise<unknown>): void {
    // A real peer opens its API only once it has settled how long it was off.
    if (!machine.listener || !machine.core.clock.isSettled) return
    const { world } = this
    world.note(() => `the operator of ${machine.name} ${what}`)
    command().catch(error => {
      if (error instanceof AreError) world.note(() => `${machine.name} refuses: ${error.message}`)
      else world.fail(`When the operator ${what}: ${error.stack}`)
    })
  }
}
