import { hash } from 'node:crypto'
import { type PublicKey, peerSigner, type Signer } from '../../../crypto/keys.ts'
import { Core } from '../../../node/core/core.ts'
import { backupMark, incarnationOf } from '../../../node/core/persistence/restoration.ts'
import type { Member } from '../../../node/core/security/members.ts'
import type { Clock } from '../../../node/platform/clock.ts'
import type { Log } from '../../../node/platform/log.ts'
import type { NetworkListener } from '../../../node/platform/network/network.ts'
import { Store } from '../../../node/platform/store/store.ts'
import type { Connection } from './connection.ts'
import { SimulatedDisk } from './disk.ts'
import { SimulatedSandbox } from './sandbox.ts'
import type { World } from './world.ts'

export type Backup = Map<string, Uint8Array>

const dawn = Date.UTC(2030, 0, 1)
const signers = new Map<string, Signer>()

/** Making a key takes longer than simulating a hop, so all seeds share them. */
function signerFor(label: string): Signer {
  if (!signers.has(label)) signers.set(label, peerSigner(hash('sha256', label, 'buffer')))
  return signers.get(label)!
}

/** A computer that runs the product's core, and can lose power at any moment. */
export class Machine {
  readonly key: PublicKey
  readonly member: Member
  readonly disk = new SimulatedDisk(this)
  readonly connections = new Map<PublicKey, Connection>()
  readonly warnings: string[] = []
  listener: NetworkListener | undefined
  /** The core of the present life, or of the last one. */
  core!: Core
  isUp = false
  skewMs = 0
  private lives = 0

  constructor(
    readonly world: World,
    readonly name: string,
  ) {
    this.key = signerFor(name).publicKey
    const owner = signerFor(`owner of ${name}`).publicKey
    this.member = { key: this.key, name, owner, level: 'member' }
  }

  now(): number {
    return Math.floor(dawn + this.world.timeline.now + this.skewMs)
  }

  /** The action is dropped if the machine crashes first. */
  after(delayMs: number, action: () => void): () => void {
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
    const core = new Core({
      store,
      clock,
      log: this.log(),
      network: world.network.endpoint(this),
      members: world.membersFor(this),
      sandbox: new SimulatedSandbox(this),
      signer: signerFor(name),
      owner: signerFor(`owner of ${name}`),
      incarnation: incarnationOf(store, this.now()),
    })
    this.core = core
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

  backUp(): Backup {
    this.world.note(() => `${this.name} is backed up`)
    return new Map([...this.disk.entries, backupMark(this.now())])
  }

  /** Leaves the machine off, with the backup in place of all that its disk held. */
  replaceDisk(backup: Backup = new Map()): void {
    this.crash()
    this.world.note(() => `${this.name} loses its disk, and gets ${backup.size} records back`)
    this.disk.entries = new Map(backup)
    this.world.emit('diskReplaced', this)
  }

  private clock(): Clock {
    const life = this.lives
    // What is left of a crashed core must not schedule work in the next life.
    const after = (delayMs: number, action: () => void) =>
      this.lives === life ? this.after(delayMs, action) : () => {}
    return {
      now: () => this.now(),
      after: (delayMs, action) => after(Math.max(1, delayMs), action),
      soon: action => void after(0, action),
    }
  }

  private log(): Log {
    const { world, name } = this
    const note = (fields: object, message: string) =>
      world.note(() => `${name} logs: ${message} ${(fields as any).agent ?? ''}`)
    return {
      debug: note,
      info: note,
      warn: (fields, message) => {
        this.warnings.push(message)
        note(fields, message)
      },
      error: ({ err }: any, message) => world.fail(`${name} logged: ${message}. ${err?.stack}`),
    }
  }
}
