import { z } from 'zod'
import { peerNamePattern } from '../../agents/formats/names.ts'
import { AreError } from '../errors.ts'
import { describe } from '../kernel/turns/failures.ts'
import { networkLimits } from '../limits.ts'
import { checked, durationSchema } from './arguments.ts'
import { Peer } from './peer.ts'
import type { TestMachine } from './test-machine.ts'
import { TestWorld } from './test-world.ts'
import type { NetworkOptions, TestNetwork, TestPeer } from './types.ts'
import type { Machine } from './world/machine.ts'

const namesSchema = z
  .array(
    z.string().regex(peerNamePattern, 'expected the name of a peer, such as "lab-1"'),
    "expected a list, such as ['a', 'b']",
  )
  .min(1)
  .max(networkLimits.members)
  .refine(names => new Set(names.map(name => name.toLowerCase())).size === names.length, {
    error: 'two peers have one name',
  })

const optionsSchema = z.strictObject({
  now: z.coerce.date('expected a time').min(0).default(new Date('2030-01-01T00:00:00Z')),
  allowFailedTurns: z.boolean().default(false),
})

export class Network<Name extends string> implements TestNetwork<Name> {
  readonly peers: Record<Name, TestPeer>

  private constructor(private readonly world: TestWorld) {
    const peers = world.machines.map(machine => [machine.name, new Peer(world, machine)])
    this.peers = Object.fromEntries(peers)
  }

  static async start<Name extends string>(
    names: readonly Name[],
    options: NetworkOptions,
  ): Promise<Network<Name>> {
    const peers = checked('startNetwork', namesSchema, names)
    const { now, allowFailedTurns } = checked('startNetwork', optionsSchema, options)
    const world = new TestWorld(peers, now.getTime())
    if (!allowFailedTurns) world.on('booted', machine => complainOfFailedTurns(world, machine))
    await world.call(() => {
      for (const machine of world.machines) machine.start()
    })
    return new Network(world)
  }

  now(): number {
    return Math.floor(this.world.dawn + this.world.timeline.now)
  }

  advance(ms: number): Promise<void> {
    return this.world.call(async () => {
      await this.world.waitFor(() => false, checked('advance', durationSchema, ms))
    })
  }

  cut(one: Name, other?: Name): Promise<void> {
    return this.world.call(() => {
      for (const pair of this.pairs([this.machine(one)], other)) this.world.network.cut(...pair)
    })
  }

  heal(one?: Name, other?: Name): Promise<void> {
    return this.world.call(() => {
      const ones = one === undefined ? this.world.machines : [this.machine(one)]
      for (const pair of this.pairs(ones, other)) this.world.network.mend(...pair)
    })
  }

  private pairs(ones: Machine[], other: Name | undefined): [Machine, Machine][] {
    const others = other === undefined ? this.world.machines : [this.machine(other)]
    return ones.flatMap(one =>
      others.filter(end => end !== one).map((end): [Machine, Machine] => [one, end]),
    )
  }

  private machine(name: Name): TestMachine {
    const { machines } = this.world
    const machine = machines.find(machine => machine.name === name)
    if (machine) return machine
    const known = machines.map(machine => machine.name).join(', ')
    throw new AreError('not-found', `Give the name of a peer: ${known}.`)
  }
}

function complainOfFailedTurns(world: TestWorld, machine: Machine): void {
  machine.core.onFailedTurn = (agent, { kind }, error) => {
    const when = new Date(machine.now()).toISOString()
    const message = `A turn of ${agent} failed at ${machine.name} (${kind}, ${when}).\n${describe(error)}`
    world.complain(new AreError('conflict', message))
  }
}
