// What a receiver checks before it runs anything. Each check throws a `Rejection` that says why.
import { agentName, homeOf, localNameOf } from '../../../agents/formats/names.ts'
import { agentApiVersion } from '../../../agents/formats/turn.ts'
import { bundleHashOf, signedBundle } from '../../../crypto/bundle.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { type Launch, signedLaunch } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import { signedTravelEntry, type TravelEntry } from '../../../crypto/travel-log.ts'
import type { Offer } from '../../../migration/frames.ts'
import { agentLimits, MiB } from '../../limits.ts'
import { excessOf } from '../persistence/bundles.ts'
import type { Snapshot } from '../persistence/snapshot.ts'
import type { Members } from './members.ts'

export interface Credentials {
  launch: Launch
  entry: TravelEntry
}

function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Rejection(otherwise)
}

export function verifyOffer(members: Members, from: PublicKey, offer: Offer): Credentials {
  const launch = signedLaunch.open(offer.launch)
  const entry = signedTravelEntry.open(offer.entry)
  const excess = excessOf(signedBundle.open(offer.bundle))
  const here = members.self
  insist(
    launch.api <= agentApiVersion,
    `The agent needs version ${launch.api} of the agent API, and ${here.name} has ${agentApiVersion}. Upgrade ARE there.`,
  )
  insist(
    offer.bundle.signer === offer.launch.signer && bundleHashOf(offer.bundle) === launch.bundle,
    'The bundle is not the one that the owner signed.',
  )
  insist(excess === undefined, `The agent is too large: ${excess}.`)
  insist(
    offer.dataBytes <= agentLimits.snapshotBytes,
    `The agent's data is over ${agentLimits.snapshotBytes / MiB} MiB.`,
  )
  insist(
    offer.entry.signer === from && entry.next === here.key && entry.born === launch.born,
    'The travel log was not written for this hop.',
  )
  const home = members.get(launch.home)
  insist(
    home?.name === homeOf(entry.name) && home.owner === offer.launch.signer,
    `${here.name} does not know the agent's home as a member that this owner runs.`,
  )
  return { launch, entry }
}

export function verifySnapshot({ launch, entry }: Credentials, snapshot: Snapshot): void {
  const { name, born, epoch, hop, processId, exportName } = snapshot.agent
  insist(
    name === entry.name && born === entry.born && epoch === entry.epoch && hop + 1 === entry.hop,
    'The data belongs to another agent or hop than the one that was offered.',
  )
  insist(
    hashOf(snapshot.state ?? '') === entry.stateOut,
    'The state is not what the last host signed.',
  )
  if (name !== launch.name) {
    const stem = localNameOf(name).slice(0, -processId.length)
    insist(
      processId.startsWith(`${born}.`) && agentName(stem, processId, homeOf(launch.name)) === name,
      `${name} is not a child of the launch that it carries.`,
    )
    return
  }
  const { urgent, setAside } = snapshot.backlog
  const events = [...urgent, ...setAside.map(failed => failed.event)]
  insist(!launch.stationary, `${name} belongs to its peer and cannot move.`)
  insist(
    exportName === launch.exportName &&
      processId === String(born) &&
      events.every(event => event.kind !== 'start' || event.args === launch.args),
    'The class or the arguments are not what the owner signed.',
  )
}
