// How an agent of this home begins: launched by its owner, or built into the peer.

import { agentName, stemPattern } from '../../../agents/formats/names.ts'
import { encode } from '../../../agents/formats/state-codec.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import { agentApiVersion } from '../../../agents/formats/turn.ts'
import {
  type BundleContent,
  type Manifest,
  signedBundle,
  splitBundle,
} from '../../../crypto/bundle.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import { type Edition, type Launch, signedLaunch } from '../../../crypto/launch.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import { agentLimits, KiB, turnLimits } from '../../limits.ts'
import type { Member } from '../../network/membership/members.ts'
import type { Kernel } from '../kernel.ts'
import { admitNewborn } from '../lifecycle/birth.ts'
import { bundleIdOf, excessOf } from '../persistence/bundles.ts'
import { isDesk } from '../persistence/desks.ts'
import { idOf, newTraveller } from '../persistence/resident.ts'
import { beginLog } from '../security/custody.ts'

export interface LaunchOrder {
  content: BundleContent
  exportName: string
  className: string
  /** From the sandbox's description. */
  editions?: Edition[]
  args: Encoded
  /** Stands alone before the @, without a process ID. */
  name?: string
  lifetimeMs?: number
  maxHops?: number
  /** The peer where it takes its first turn. It waits here for as long as that peer is off. */
  at?: Member
  /** It has no default limits, like an agent with a chosen name. */
  isLongLived?: boolean
  /** It is a run of a schedule. */
  scheduled?: true
}

/** A bundle in the store, which is collected unless something holds it. */
export interface StoredCode {
  bundle: Hash
  api: number
  editions?: Edition[]
}

export interface StoredOrder extends Omit<LaunchOrder, 'content' | 'editions'> {
  code: StoredCode
}

/** Returns the agent's full name. */
export function launch(core: Kernel, order: LaunchOrder): string {
  return core.store.atomically(() => launchStored(core, storeOrder(core, order)).name)
}

export function storeOrder(
  core: Kernel,
  { content, editions, ...order }: LaunchOrder,
): StoredOrder {
  if (Buffer.byteLength(order.args) > turnLimits.argsBytes) {
    const message = `The arguments are over ${turnLimits.argsBytes / KiB} KiB. Pass large data with --resource.`
    throw new AreError('invalid', message)
  }
  return { ...order, code: storeCode(core, content, editions) }
}

export function storeCode(core: Kernel, content: BundleContent, editions?: Edition[]): StoredCode {
  return { bundle: storeBundle(core, content), api: agentApiVersion, editions }
}

export function launchStored(core: Kernel, order: StoredOrder): { name: string; born: number } {
  return core.store.atomically(() => {
    const isLongLived = order.isLongLived ?? order.name !== undefined
    const identity =
      order.name === undefined ? numbered(core, order.className) : named(core, order.name)
    const lifetimeMs = order.lifetimeMs ?? (isLongLived ? undefined : agentLimits.lifetimeMs)
    const expiresAt =
      lifetimeMs === undefined ? undefined : Math.ceil(core.clock.now() + lifetimeMs)
    const { exportName, args, maxHops = isLongLived ? undefined : agentLimits.hops } = order
    const terms = { ...identity, ...order.code, exportName, args, expiresAt, maxHops }
    begin(core, { ...terms, scheduled: order.scheduled, stationary: false }, order.at)
    return identity
  })
}

/** Starts one of the peer's own agents, or gives it this release's code and leaves its state. */
export function launchBuiltIn(core: Kernel, exportName: string, content: BundleContent): void {
  const name = `${exportName}@${core.members.self.name}`
  const docked = core.dock.get(name)
  const resident = docked && core.residents.get(idOf(docked))
  const terms = {
    api: agentApiVersion,
    bundle: storeBundle(core, content),
    exportName,
    args: encode(undefined),
    stationary: true,
  }
  if (!resident || resident.ended) {
    begin(core, { ...terms, ...named(core, exportName) })
    return
  }
  const bundle = bundleIdOf(terms.bundle, core.owner.publicKey)
  if (bundle === resident.bundle) return
  core.residents.relaunch(idOf(resident), signLaunch(core, { ...terms, name, born: resident.born }))
}

type Terms = Omit<Launch, 'signedAt' | 'sealingKey'>

function begin(core: Kernel, terms: Terms, at?: Member): void {
  const { name, born, exportName } = terms
  const traveller = newTraveller(
    { name, born, exportName, processId: String(born) },
    core.clock.now(),
  )
  if (at && at.key !== core.members.self.key)
    Object.assign(traveller, { detour: at.name, postedTo: at.key })
  core.dock.register(name, born)
  const position = beginLog(core, traveller, core.members.self.key)
  admitNewborn(core, traveller, { launch: signLaunch(core, terms), position }, terms.args)
}

function signLaunch(core: Kernel, terms: Terms): Signed {
  const { owner, sealingKey, clock } = core
  const signedAt = Math.floor(clock.now())
  return signedLaunch.sign(owner, { ...terms, sealingKey, signedAt })
}

/** `kept` are resources whose chunks are stored already. */
export function storeBundle(
  core: Kernel,
  content: BundleContent,
  kept: Manifest['resources'] = [],
): Hash {
  const { manifest, chunks } = splitBundle(content)
  manifest.resources.push(...kept)
  const excess = excessOf(manifest)
  if (excess)
    throw new AreError('invalid', `The agent is too large: ${excess}. Leave some of it out.`)
  const hash = hashOf(signedBundle.encode(manifest))
  if (!core.bundles.get(bundleIdOf(hash, core.owner.publicKey))) {
    core.bundles.register(signedBundle.sign(core.owner, manifest))
  }
  for (const [chunkHash, bytes] of chunks) core.bundles.putChunk(chunkHash, bytes)
  return hash
}

function numbered(core: Kernel, stem: string): { name: string; born: number } {
  for (;;) {
    const born = core.counters.next('processes')
    const name = agentName(stem, String(born), core.members.self.name)
    // Someone may have chosen `worker7` as a name.
    if (!core.positions.get(name)) return { name, born }
  }
}

function named(core: Kernel, localName: string): { name: string; born: number } {
  const name = `${localName}@${core.members.self.name}`
  if (!stemPattern.test(localName) || isDesk(name)) {
    const rule =
      'Use up to 64 letters, digits, - and _, starting with a letter, and neither HAD nor User.'
    throw new AreError('invalid', `An agent cannot be named ${JSON.stringify(localName)}. ${rule}`)
  }
  const docked = core.dock.get(name)
  if (docked ? docked.endedAt === undefined : core.positions.get(name)?.ended === false) {
    const message = `${name} is already running. Choose another name, or end it with \`are kill ${name}\`.`
    throw new AreError('conflict', message)
  }
  return { name, born: core.counters.next('processes') }
}
