import type { PublicKey, Signer } from '../../crypto/keys.ts'
import type { SealingKeys } from '../../crypto/sealing.ts'
import type { Position } from '../../migration/position.ts'
import type { Change } from '../home/config-file.ts'
import type { Audit } from '../kernel/base/audit.ts'
import type { Calls } from '../kernel/base/calls.ts'
import type { PeerHooks } from '../kernel/base/hook.ts'
import type { Retention, RetentionRule } from '../kernel/base/retention.ts'
import type { Signals } from '../kernel/base/signals.ts'
import type { Tasks } from '../kernel/base/tasks.ts'
import type { Gateway } from '../kernel/mail/gateway.ts'
import type { UserDesk } from '../kernel/mail/user-desk.ts'
import type { BuiltIns } from '../kernel/management/built-ins.ts'
import type { CensusParts } from '../kernel/management/census.ts'
import type { UpgradeRequestParts } from '../kernel/management/upgrade/request.ts'
import type { Departures } from '../kernel/mobility/departures.ts'
import type { Bundles } from '../kernel/persistence/bundles.ts'
import type { Credits } from '../kernel/security/credits.ts'
import type { Policy } from '../kernel/security/policy.ts'
import type { NativeEngine } from '../kernel/steps/execution.ts'
import type { Members } from '../network/membership/members.ts'
import type { Notices } from '../network/mesh.ts'
import type { AppStreams } from '../network/transport/app-streams.ts'
import type { Network } from '../network/transport/network.ts'
import type { Clock } from '../platform/clock.ts'
import type { Log } from '../platform/log.ts'
import type { Store } from '../platform/store/store.ts'

/** What an application has before the peer meets its network. */
export interface AppHome<Settings = unknown> {
  store: Store
  clock: Clock
  log: Log
  /** The peer's home. An application keeps its files in folders of its own there. */
  folder: string
  /** Emptied at each start. */
  scratch: string
  /** The files that hold the peer's keys and tokens. */
  secrets: string[]
  /** The application's sections of `config.jsonc`. */
  settings: { readonly current: Settings; edit(...changes: Change[]): Promise<void> }
  /** Aborts, with the reason for users, when the peer stops or its disk fails. */
  halted: AbortSignal
  /** Runs once agents have stopped, so a job that it cuts off is run again and not reported as failed. */
  onStop(close: () => unknown): void
}

/** What it takes to launch, list, upgrade and end the owner's agents, and to hear how they fare. */
export interface Management extends UpgradeRequestParts, CensusParts {
  log: Log
  tasks: Tasks
  sweepEveryMs: number
  departures: Pick<Departures, 'hurry'>
  hooks: PeerHooks
}

/** All that an application can reach of its peer. */
export interface AppHost<Settings = unknown> extends AppHome<Settings> {
  tasks: Tasks
  signals: Signals
  /** Collects an application's records of one kind once they are too many or too old. */
  retention(kind: string, rule: RetentionRule, collect: (key: string) => void): Retention
  /** How many times this peer has started. */
  starts: number
  /** The address of the peer's API. */
  apiUrl: string

  members: Members
  nameOf(peer: PublicKey): string
  network: Pick<Network, 'link'>
  calls: Pick<Calls, 'serve' | 'call' | 'attempt' | 'canReach'>
  gossip: Notices
  streams: Pick<AppStreams, 'serve' | 'open'>
  /** The peer's key. */
  signer: Signer
  /** Opens what agents have sealed to the peer's owner. */
  sealing: SealingKeys

  readonly policy: Policy
  credits: Credits
  audit: Pick<Audit, 'record'>

  agents: {
    /** A name without a peer means an agent of this peer. Throws if it cannot be an agent's name. */
    fullName(given: string): string
    /** The name with its peer spelt as that peer does. */
    spell(name: string): string
    positionOf(name: string): Position | undefined
    kill(name: string): Promise<void>
  }
  /** For an application that launches and steers the owner's agents. */
  management: Management
  builtIns: Pick<BuiltIns, 'start' | 'sought' | 'isRunning'>
  /** Names what runs the steps that ask for `native`. */
  setNativeEngine(engine: NativeEngine): void
  bundles: Pick<Bundles, 'manifest' | 'read'>
  userDesk: Pick<UserDesk, 'send'>
  gateway: Pick<Gateway, 'bringIn' | 'transport' | 'whyClosed'>
}
