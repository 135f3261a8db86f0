// What a peer checks before it runs anything. Each check throws a `Rejection` that says why.
import { agentName, homeOf, localNameOf } from '../../../agents/formats/names.ts'
import { bundleHashOf, type Manifest, signedBundle } from '../../../crypto/bundle.ts'
import { hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import {
  areSigned,
  type Launch,
  type LaunchArgs,
  revisionOf,
  signedLaunch,
} from '../../../crypto/launch.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { linkOf } from '../../../crypto/travel-log.ts'
import type { Offer } from '../../../migration/frames.ts'
import type { Position } from '../../../migration/position.ts'
import type { Members } from '../../network/membership/members.ts'
import { bundleIdOf } from '../persistence/bundles.ts'
import type { Resident, Traveller } from '../persistence/resident.ts'
import { lastOf, openLog, UnknownMember } from './custody.ts'

export interface Credentials {
  name: string
  /** Where the agent will be if the transfer succeeds. */
  position: Position
  launch: Launch
  manifest: Manifest
}

/** Of an agent's events only `start` holds something that its owner has signed. */
interface AgentEvent {
  kind: string
  args?: string
  salt?: string | undefined
}

/** The part of a snapshot that signatures cover. */
interface AgentData {
  agent: Traveller
  state?: string | undefined
  backlog: { urgent: AgentEvent[]; setAside: { event: AgentEvent }[] }
}

function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Rejection(otherwise)
}

export function verifyOffer(members: Members, from: PublicKey, offer: Offer): Credentials {
  const { name, position } = openLog(members, offer.log)
  const { signed, entry } = lastOf(position)
  insist(
    entry.kind === 'move' && signed.signer === from && position.peer === members.self.key,
    'The travel log was not written for this hop.',
  )
  const credentials = verifyCode(members, offer, { name, position })
  verifyRevision(name, position, credentials.launch)
  return credentials
}

/** That the owner of the agent in a checked travel log has signed this launch and bundle for it. */
export function verifyCode(
  members: Members,
  offer: Pick<Offer, 'launch' | 'bundle'>,
  { name, position }: Pick<Credentials, 'name' | 'position'>,
): Credentials {
  const launch = signedLaunch.open(offer.launch)
  const manifest = signedBundle.open(offer.bundle)
  insist(
    offer.bundle.signer === offer.launch.signer && bundleHashOf(offer.bundle) === launch.bundle,
    'The bundle is not the one that the owner signed.',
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

/** The host before the last has signed which code it passed on, so the last cannot go back on it. */
function verifyRevision(name: string, { log, hop }: Position, launch: Launch): void {
  const offered = revisionOf(launch)
  for (const { entry } of log.map(linkOf)) {
    if (entry.name !== name || entry.revision === undefined || entry.revision === offered) continue
    insist(entry.revision < offered, `${name} was put back on code from before an upgrade.`)
    insist(launch.upgrade?.agent === name, `${name} was given the code of another agent.`)
    insist(entry.hop < hop, 'The launch is not the one in the travel log.')
  }
}

export function verifySnapshot({ name, position, launch }: Credentials, snapshot: AgentData): void {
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
export function verifyStored(resident: Resident, signed: Signed, event: AgentEvent): void {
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
export function verifyDescent(launch: Launch, agent: Traveller, events: AgentEvent[]): void {
  const { name, born, processId, exportName } = agent
  insist(isMeantFor(launch, agent), `${name} was given the code of another agent.`)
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
      events.every(event => event.kind !== 'start' || areSigned(launch, event as LaunchArgs)),
    'The class or the arguments are not what the owner signed.',
  )
}

/** An upgrade is for the agent that it names, and for those that descend from it. */
function isMeantFor({ upgrade, name: root }: Launch, { name, processId }: Traveller): boolean {
  if (!upgrade || upgrade.agent === root || upgrade.agent === name) return true
  const born = processId.slice(0, processId.indexOf('.'))
  // A child's stem has no dot, so all after the first one belongs to its process ID.
  const [, ...line] = localNameOf(upgrade.agent).split('.')
  return processId.startsWith(`${[born, ...line].join('.')}.`)
}
