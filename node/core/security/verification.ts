// What a peer checks before it runs anything. Each check throws a `Rejection` that says why.
import { agentName, homeOf, localNameOf } from '../../../agents/formats/names.ts'
import { bundleHashOf, type Manifest, signedBundle } from '../../../crypto/bundle.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { type Launch, signedLaunch } from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Offer } from '../../../migration/frames.ts'
import type { Position } from '../../../migration/position.ts'
import type { StoredEvent } from '../management/backlog.ts'
import { bundleIdOf } from '../persistence/bundles.ts'
import type { Resident, Traveller } from '../persistence/resident.ts'
import type { Snapshot } from '../persistence/snapshot.ts'
import { lastOf, openLog, UnknownMember } from './custody.ts'
import type { Members } from './members.ts'

export interface Credentials {
  name: string
  /** Where the agent will be if the transfer succeeds. */
  position: Position
  launch: Launch
  manifest: Manifest
}

function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Rejection(otherwise)
}

export function verifyOffer(members: Members, from: PublicKey, offer: Offer): Credentials {
  const launch = signedLaunch.open(offer.launch)
  const manifest = signedBundle.open(offer.bundle)
  insist(
    offer.bundle.signer === offer.launch.signer && bundleHashOf(offer.bundle) === launch.bundle,
    'The bundle is not the one that the owner signed.',
  )
  const { name, position } = openLog(members, offer.log)
  const { signed, entry } = lastOf(position)
  insist(
    entry.kind === 'move' && signed.signer === from && position.peer === members.self.key,
    'The travel log was not written for this hop.',
  )
  insist(
    position.born === launch.born && homeOf(name) === homeOf(launch.name),
    'The launch is that of another agent.',
  )
  const home = members.named(homeOf(name))
  if (!home)
    throw new UnknownMember(
      `${members.self.name} knows no member ${homeOf(name)}, the agent's home.`,
    )
  insist(
    home.owner === offer.launch.signer,
    `The launch is not signed by the owner of ${home.name}.`,
  )
  return { name, position, launch, manifest }
}

export function verifySnapshot({ name, position, launch }: Credentials, snapshot: Snapshot): void {
  const { agent, backlog } = snapshot
  insist(
    agent.name === name &&
      agent.born === position.born &&
      agent.epoch === position.epoch &&
      agent.hop + 1 === position.hop,
    'The data belongs to another agent or hop than the one that was offered.',
  )
  insist(
    hashOf(snapshot.state ?? '') === lastOf(position).entry.stateOut,
    'The state is not what the last host signed.',
  )
  insist(!launch.stationary || name !== launch.name, `${name} belongs to its peer and cannot move.`)
  verifyDescent(launch, agent, [...backlog.urgent, ...backlog.setAside.map(failed => failed.event)])
}

/** Checks a stored agent against its launch again, since a disk may change what it was given. */
export function verifyStored(resident: Resident, signed: Signed, event: StoredEvent): void {
  const launch = signedLaunch.open(signed)
  insist(
    signed.signer === resident.owner &&
      launch.born === resident.born &&
      bundleIdOf(launch.bundle, signed.signer) === resident.bundle &&
      launch.sealingKey === resident.sealingKey,
    'The stored agent is not the one that its owner launched.',
  )
  verifyDescent(launch, resident, [event])
}

/** A child's class and arguments are its parent's choice, and rest on the travel log as state does. */
export function verifyDescent(launch: Launch, agent: Traveller, events: StoredEvent[]): void {
  const { name, born, processId, exportName } = agent
  if (name !== launch.name) {
    const stem = localNameOf(name).slice(0, -processId.length)
    insist(
      processId.startsWith(`${launch.born}.`) &&
        agentName(stem, processId, homeOf(launch.name)) === name,
      `${name} is not a child of the launch that it carries.`,
    )
    return
  }
  insist(
    exportName === launch.exportName &&
      processId === String(born) &&
      events.every(event => event.kind !== 'start' || event.args === launch.args),
    'The class or the arguments are not what the owner signed.',
  )
}
