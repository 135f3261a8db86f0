import { hash } from 'node:crypto'
import { type PublicKey, peerSigner, type Signer } from '../../../crypto/keys.ts'
import { type Fleet, openFleet } from '../../apps/fleet/fleet.ts'
import { History } from '../../kernel/base/history.ts'
import { Kernel, type Surroundings } from '../../kernel/kernel.ts'
import type { Member } from '../../network/membership/members.ts'
import type { NetworkListener } from '../../network/transport/network.ts'
import type { Cancel, SystemClock } from '../../platform/clock.ts'
import type { Log } from '../../platform/log.ts'
import { Store } from '../../platform/store/store.ts'
import type { Connection } from './connection.ts'
import { MemoryDisk } from './disk.ts'
import type { World } from './world.ts'

/** What the core of each life gets besides the world's own parts. */
export type Fittings = Pick<Surroundings, 'sandbox'> & Partial<Surroundings>

const signers = new Map<string, Signer>()

/** Making a key takes longer than simulating a hop, so all worlds share them. */
function signerFor(label: string): Signer {
  const signer = signers.get(label) ?? peerSigner(hash('sha256', label, 'buffer'))
  signers.set(label, signer)
  return signer
}

/** A computer that runs the product's core, and can lose power at any moment. */
export abstract class Machine {
  readonly key: PublicKey
  readonly member: Member
  readonly disk: MemoryDisk = new MemoryDisk(this)
  readonly connections = new Map<PublicKey, Connection>()
  listener: NetworkListener | undefined
  /** The core of the present life, or of the last one. */
  core!: Kernel
  fleet!: Fleet
  isUp = false
  /** How wrong its date is. */
  skewMs = 0
  /** Time that has passed for it while the timeline stood still. */
  protected sleptMs = 0
  /** On the timeline. A crash ends only the peer's process, and leaves this. */
  protected bootedAt = 0
  private lives = 0
  private idsDrawn = 0

  constructor(
    readonly world: World,
    readonly name: string,
  ) {
    this.key = signerFor(name).publicKey
    const owner = signerFor(`owner of ${name}`).publicKey
    this.member = { key: this.key, name, owner, level: 'member' }
  }

  now(): number {
    return Math.floor(this.world.dawn + this.world.timeline.now + this.sleptMs + this.skewMs)
  }

  /** The action is dropped if the machine crashes first. */
  after(delayMs: number, action: () => void): Cancel {
    const life = this.lives
    return this.world.timeline.after(delayMs, () => {
      if (this.isUp && this.lives === life) action()
    })
  }

  start(): void {
    if (this.isUp) return
    const { world, name } = this
    world.note(() => `${name} starts`)
    this.isUp = true
    this.lives++
    const clock = this.clock()
    const store = new Store(this.disk, clock)
    const core = new Kernel({
      store,
      clock,
      log: this.log(),
      network: world.network.endpoint(this),
      members: world.membersFor(this),
      ...this.fittings(),
      signer: signerFor(name),
      owner: signerFor(`owner of ${name}`),
      history: new History({
        store,
        clock,
        secret: Buffer.from(name),
        drawId: () => `${name}${++this.idsDrawn}`.slice(-32),
      }),
    })
    this.core = core
    this.fleet = openFleet(core)
    core.hooks.wentBack.on(() => {
      for (const other of world.othersThan(this)) world.network.breakStream(this, other)
    })
    world.emit('booted', this)
    core.start().then(
      () => this.after(2 * world.pace.dialMs(), () => core.wake()),
      error => world.fail(`${name} could not start: ${error.stack}`),
    )
  }

  crash(): void {
    if (!this.isUp) return
    this.world.note(() => `${this.name} crashes`)
    this.isUp = false
    this.core.stop()
    this.world.network.unplug(this)
    this.disk.losePower()
  }

  restart(): void {
    this.crash()
    this.start()
  }

  protected abstract fittings(): Fittings

  private clock(): SystemClock {
    const life = this.lives
    // What is left of a crashed core must not schedule work in the next life.
    const after = (delayMs: number, action: () => void): Cancel =>
      this.lives === life ? this.after(delayMs, action) : () => {}
    return {
      now: () => this.now(),
      uptimeMs: () => Math.floor(this.world.timeline.now + this.sleptMs - this.bootedAt),
      after: (delayMs, action) => after(Math.max(this.world.pace.tickMs(), delayMs), action),
      soon: action => void after(0, action),
    }
  }

  private log(): Log {
    const { world, name } = this
    const note = (fields: { agent?: string }, message: string): void =>
      world.note(() => `${name} logs: ${message} ${fields.agent ?? ''}`)
    return {
      debug: note,
      info: note,
      warn: (fields, message) => {
        world.emit('warned', this, message)
        note(fields, message)
      },
      error: ({ err }: { err?: Error }, message) =>
        world.fail(`${name} logged: ${message}. ${err?.stack}`),
    }
  }
}
