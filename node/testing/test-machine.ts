import { randomBytes } from 'node:crypto'
import type { Level } from '../../agents/formats/message.ts'
import type { Encoded } from '../../agents/formats/turn.ts'
import { sealingKeysOf } from '../../crypto/sealing.ts'
import { hostService } from '../apps/host/abilities/service.ts'
import { Watchdog } from '../apps/host/abilities/watchdog.ts'
import { copyMethod } from '../apps/host/copy/doors.ts'
import { filesService } from '../apps/host/files/service.ts'
import { SharedFolders } from '../apps/host/files/shared-folders.ts'
import { Grants } from '../apps/host/grants/grants.ts'
import { resourcesService } from '../apps/host/resources.ts'
import { shownValue } from '../doors/api/unsealing.ts'
import { AreError } from '../errors.ts'
import type { StepEngine } from '../kernel/steps/execution.ts'
import type { HostService } from '../kernel/turns/services.ts'
import { hour } from '../limits.ts'
import { distFile } from '../platform/sandbox/dist-file.ts'
import { TestSandbox } from './sandbox.ts'
import { type Fittings, Machine } from './world/machine.ts'

const sealing = sealingKeysOf(randomBytes(32))

/** A value as the commands show it. */
export const shown = (value: Encoded): Promise<unknown> => shownValue(value, sealing)

/** Real copies go over libp2p's streams, which this network lacks. */
const noCopy = copyMethod({
  copy() {
    const message =
      "The testing kit copies no files. Stub it where the agent is: peer.stub('files', { copy: { job: (source, target) => ({ files: 1, bytes: 0 }) } })."
    throw new AreError('not-found', message)
  },
})

/** A machine with the real sandbox, and services that outlast its crashes. */
export class TestMachine extends Machine {
  readonly shares: Record<string, { folder: string; level: Level }> = Object.create(null)
  readonly stepStubs = new Map<string, StepEngine>()
  private readonly stubs = new Map<string, HostService>()

  override start(): void {
    if (this.isUp) return
    super.start()
    const { services, log } = this.core
    // The service keeps a peer's home out of its shares. This peer has none, and no file lies in a file.
    const secrets = { folder: distFile('sandbox-worker.js'), files: [] }
    const shares = (): TestMachine['shares'] => this.shares
    // Nothing is granted, so a test changes its machine only through its own stubs.
    const { members, policy, audit, store } = this.core
    const settings = { current: { grants: {}, shares: this.shares } }
    const grants = new Grants({ members, policy, audit, store, settings })
    const sharing = { here: this.name, shares, secrets, grants, log, code: () => [] }
    services.set('files', { ...filesService(new SharedFolders(sharing)), copy: noCopy })
    services.set('host', hostService(grants, new Watchdog(log)))
    services.set('resources', resourcesService(this.core))
    this.core.stepStubs = this.stepStubs
    for (const [name, methods] of this.stubs) this.stub(name, methods)
  }

  stub(name: string, methods: HostService): void {
    const { services } = this.core
    this.stubs.set(name, { ...this.stubs.get(name), ...methods })
    const real = services.get(name)
    // A stub of a command needs a journey's consent as the command does.
    const alike = Object.entries(methods).map(([key, method]) => {
      const replaced = real?.[key]
      return [
        key,
        replaced?.kind === 'job' && method.kind === 'job'
          ? { ...(replaced.changes && { changes: () => true }), ...method }
          : method,
      ]
    })
    services.set(name, { ...real, ...Object.fromEntries(alike) })
  }

  protected fittings(): Fittings {
    return {
      sandbox: new TestSandbox(this),
      sealingKey: sealing.publicKey,
      // At their usual rates these would make a month take seconds. Agents' timers are as exact as
      // ever, and mail still leaves at once when a link comes up.
      sweepEveryMs: 12 * hour,
      blockedRetryMs: 2 * hour,
    }
  }
}
