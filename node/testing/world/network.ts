import type { Channel, Network } from '../../network/transport/network.ts'
import { Connection } from './connection.ts'
import type { Machine } from './machine.ts'
import type { World } from './world.ts'

/** A frame on the wire. Whoever hears `sent` may change its `bytes`. */
export interface Frame {
  readonly from: Machine
  readonly to: Machine
  readonly channel: Channel
  bytes: Uint8Array
}

const pairOf = (one: Machine, other: Machine): string => [one.name, other.name].sort().join(' ')

/** Connects whoever can be connected, again and again, as the real network's dialler does. */
export class SimulatedNetwork {
  private readonly connections = new Map<string, Connection>()
  private readonly cuts = new Set<string>()

  constructor(private readonly world: World) {}

  /** What one machine's core sees of the network. */
  endpoint(machine: Machine): Network {
    return {
      link: peer => machine.connections.get(peer)?.linkAt(machine),
      send: (peer, channel, bytes) => {
        const connection = machine.connections.get(peer)
        if (!connection) return
        const frame = { from: machine, to: connection.otherThan(machine), channel, bytes }
        this.world.emit('sent', frame)
        connection.carry(frame)
      },
      listen: listener => {
        machine.listener = listener
        for (const other of this.world.othersThan(machine)) this.dial(machine, other)
      },
    }
  }

  breakStream(one: Machine, other: Machine): void {
    this.world.note(() => `the stream between ${one.name} and ${other.name} breaks`)
    this.connections.get(pairOf(one, other))?.break()
  }

  /** A silent partition between two machines. */
  cut(one: Machine, other: Machine): void {
    this.world.note(() => `${one.name} is cut off from ${other.name}`)
    this.cuts.add(pairOf(one, other))
    this.connections.get(pairOf(one, other))?.stall()
  }

  mend(one: Machine, other: Machine): void {
    if (!this.cuts.delete(pairOf(one, other))) return
    this.world.note(() => `${one.name} can reach ${other.name} again`)
    this.connections.get(pairOf(one, other))?.flow()
    this.dial(one, other)
  }

  isolate(machine: Machine): void {
    for (const other of this.world.othersThan(machine)) this.cut(machine, other)
  }

  heal(): void {
    for (const one of this.world.machines) {
      for (const other of this.world.othersThan(one)) this.mend(one, other)
    }
  }

  unplug(machine: Machine): void {
    machine.listener = undefined
    machine.connections.clear()
    for (const other of this.world.othersThan(machine)) {
      this.connections.get(pairOf(machine, other))?.break()
    }
  }

  private dial(one: Machine, other: Machine): void {
    const pair = pairOf(one, other)
    this.world.timeline.after(this.world.pace.dialMs(), () => {
      if (!one.listener || !other.listener || this.cuts.has(pair)) return
      if (this.connections.get(pair)?.isBroken === false) return
      const redial = (): void => this.dial(one, other)
      this.connections.set(pair, new Connection(this.world, [one, other], redial))
    })
  }
}
