// The home's side of `are upgrade`: it checks the new code, and signs a launch for it.

import { homeOf } from '../../../../agents/formats/names.ts'
import { agentApiVersion } from '../../../../agents/formats/turn.ts'
import { type Launch, signedLaunch } from '../../../../crypto/launch.ts'
import { AreError } from '../../../errors.ts'
import { MiB, networkLimits, upgradeLimits } from '../../../limits.ts'
import type { Sandbox } from '../../../platform/sandbox/sandbox.ts'
import { bundleIdOf } from '../../persistence/bundles.ts'
import { idOf } from '../../persistence/resident.ts'
import { describe } from '../../turns/failures.ts'
import { giveOrder } from '../control.ts'
import type { LaunchParts } from '../launch.ts'
import { storeBundle } from '../launch.ts'
import { type NewCode, type UpgradeOrder, type UpgradeResult, upgradeFromHome } from './calls.ts'
import type { UpgradeDeliveryParts } from './delivery.ts'
import { deliver } from './delivery.ts'
import { refusal } from './rules.ts'

export interface UpgradeRequestParts extends LaunchParts, UpgradeDeliveryParts {
  sandbox: Sandbox
  upgrades: { nextRevision(after: number): number }
}

export type { NewCode }
export type Upgraded = { agent: string } & UpgradeResult

/** Gives an agent new code, wherever it is. The same code again changes nothing. */
export async function upgrade(
  parts: UpgradeRequestParts,
  name: string,
  content: NewCode,
): Promise<Upgraded> {
  const home = parts.members.named(homeOf(name))
  const result =
    home && home.key !== parts.members.self.key
      ? await askHome(parts, home.key, name, content)
      : await deliver(parts, await signOrder(parts, name, content))
  return { agent: name, ...result }
}

export function serveUpgradeRequests(parts: UpgradeRequestParts): void {
  parts.calls.serve(upgradeFromHome, ({ name, content, mandate }, from) => {
    const { self } = parts.members
    if (homeOf(name) !== self.name)
      throw new AreError('invalid', `${self.name} is not the home of ${name}.`)
    parts.authority.checkOwner({ name, owner: self.owner }, { from, mandate })
    return upgrade(parts, name, content)
  })
}

async function askHome(
  parts: UpgradeRequestParts,
  home: string,
  name: string,
  content: NewCode,
): Promise<UpgradeResult> {
  const { code, sourceMap, resources = [] } = content
  const sizeBytes = resources.reduce((sum, { bytes }) => sum + bytes.length, code.length)
  if (sizeBytes + (sourceMap?.length ?? 0) > networkLimits.frameBytes - MiB) {
    throw refusal(name, `The new code is too large to pass on. Run the command at ${homeOf(name)}.`)
  }
  const request = { name, content, mandate: parts.authority.mandateFor(name) }
  return parts.calls.call(home, upgradeFromHome, request, 2 * upgradeLimits.answerMs)
}

async function signOrder(
  parts: UpgradeRequestParts,
  name: string,
  content: NewCode,
): Promise<UpgradeOrder> {
  const { sandbox, bundles, owner, upgrades } = parts
  const { exportName } = await presentLaunch(parts, name)
  const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString()
  const code = {
    source: text(content.code),
    sourceMap: content.sourceMap && text(content.sourceMap),
  }
  const described = await sandbox.describe(code, exportName)
  if (!described.ok)
    throw refusal(name, `The new code cannot be loaded. ${describe(described.error)}`, 'invalid')
  const { editions } = described
  if (editions.some(({ version }) => version === undefined))
    throw refusal(name, '`static version` must be a whole number, such as 2.', 'invalid')

  // It may have been renewed meanwhile.
  const old = await presentLaunch(parts, name)
  const keepsResources = content.resources === undefined
  const oldId = bundleIdOf(old.bundle, owner.publicKey)
  const kept = keepsResources && bundles.isComplete(oldId) ? bundles.manifest(oldId).resources : []
  return parts.store.atomically(() => {
    const bundle = storeBundle(parts, { ...content, resources: content.resources ?? [] }, kept)
    const signedAt = upgrades.nextRevision(old.signedAt)
    const launch = signedLaunch.sign(owner, {
      ...old,
      api: agentApiVersion,
      bundle,
      editions,
      signedAt,
      upgrade: { agent: name, revision: signedAt },
    })
    const signed = bundles.require(bundleIdOf(bundle, owner.publicKey))
    return { name, launch, bundle: signed, keepsResources, chunks: [] }
  })
}

async function presentLaunch(parts: UpgradeRequestParts, name: string): Promise<Launch> {
  const { checkpoints, dock, residents } = parts
  // An agent that has only just begun has yet to report. For one that has ended, this throws.
  if (!checkpoints.launchOf(name)) await giveOrder(parts, name, { kind: 'settle' })
  const docked = dock.get(name)
  const signed = checkpoints.launchOf(name) ?? (docked && residents.launches.get(idOf(docked)))
  if (!signed) {
    throw refusal(name, 'Its home has no checkpoint of it yet. Try again later.', 'unreachable')
  }
  const launch = signedLaunch.read(signed)
  if (launch.stationary) throw refusal(name, 'It is built in, and gets new code with ARE itself.')
  return launch
}
