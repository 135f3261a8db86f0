// A position comes with the last entries of the agent's travel log. They hold either the home's
// signature or those of two peers, so no peer alone can claim an agent that it was never given.

import { homeOf, localNameOf } from '../../../agents/formats/names.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import type { PublicKey, Signer } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import {
  breakBetween,
  type Link,
  linkOf,
  signedTravelEntry,
  type TravelEntry,
} from '../../../crypto/travel-log.ts'
import type { Position } from '../../../migration/position.ts'
import type { Members } from '../../network/membership/members.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import { isDesk } from '../persistence/desks.ts'

export interface CustodyParts {
  clock: PeerClock
  signer: Signer
}

/** Says nothing against the sender: news of a new member may still be on its way here. */
export class UnknownMember extends Rejection {}

type Beginning = Pick<TravelEntry, 'name' | 'born' | 'epoch' | 'hop'>

/** The home's word that an agent starts, or starts again, at a peer. */
export function beginLog(parts: CustodyParts, agent: Beginning, at: PublicKey): Position {
  const { name, born, epoch, hop } = agent
  return append(parts, [], { kind: 'begin', name, born, epoch, hop, next: at })
}

/** A child's log begins with the entry that shows that this peer was given one of its family. */
export function branchLog(parts: CustodyParts, parent: Position, child: string): Position {
  const last = lastOf(parent)
  const anchor = last.entry.kind === 'move' ? [last.signed] : parent.log.slice(0, 1)
  return append(parts, anchor, {
    kind: 'begin',
    name: child,
    born: parent.born,
    epoch: 0,
    hop: 0,
    next: parent.peer,
  })
}

/** With `to` the agent moves there, and without it ends here. */
export function extendLog(
  parts: CustodyParts,
  position: Position,
  stateOut: Hash,
  to?: PublicKey,
  revision?: number,
): Position {
  const { signed, entry } = lastOf(position)
  const { name, born, epoch, hop, stateOut: stateIn } = entry
  const step =
    to === undefined
      ? ({ kind: 'end', hop, next: position.peer } as const)
      : ({ kind: 'move', hop: hop + 1, next: to, revision } as const)
  const kept = entry.kind === 'move' ? [signed] : position.log
  return append(parts, kept, {
    ...step,
    name,
    born,
    epoch,
    stateIn,
    stateOut,
    previous: hashOf(signed.bytes),
  })
}

export function lastOf({ log }: Pick<Position, 'log'>): Link {
  return linkOf(log.at(-1) as Signed)
}

/** Returns what the entries prove, and throws a `Rejection` if they prove nothing. */
export function openLog(members: Members, log: Signed[]): { name: string; position: Position } {
  const links = log.map(signed => ({ signed, entry: signedTravelEntry.open(signed) }))
  const [first, ...rest] = links
  if (!first) throw new Rejection('The travel log is missing.')
  if (
    links.some(({ signed, entry }) => !members.ever(signed.signer) || !members.ever(entry.next))
  ) {
    throw new UnknownMember(`The travel log names a peer that ${members.self.name} does not know.`)
  }
  let last = first
  let fault = faultAtStart(members, first, rest.length)
  for (const link of rest) {
    fault ??=
      link.entry.kind === 'begin' && last === first
        ? faultInBranch(first, link)
        : breakBetween(last, link)
    last = link
  }
  if (fault !== undefined) throw new Rejection(`The travel log is forged: ${fault}.`)
  const { name } = last.entry
  // A host sends the mail of such a name as its own.
  if (isDesk(name)) throw new Rejection(`${name} is part of a peer, and has no travel log.`)
  return { name, position: positionOf(last.entry, log) }
}

function faultAtStart(
  members: Members,
  { signed, entry }: Link,
  following: number,
): string | undefined {
  if (entry.kind === 'begin') {
    const isHomes = members.ever(signed.signer)?.name === homeOf(entry.name)
    return isHomes ? undefined : 'its beginning is not signed by the home'
  }
  const isWitnessed = entry.kind === 'move' && entry.next !== signed.signer && following > 0
  return isWitnessed ? undefined : 'it is the word of one peer alone'
}

function faultInBranch(anchor: Link, { signed, entry }: Link): string | undefined {
  const { name, born, epoch, hop, next } = entry
  const isFamily =
    born === anchor.entry.born &&
    homeOf(name) === homeOf(anchor.entry.name) &&
    /(\d+)\./.exec(localNameOf(name))?.[1] === String(born)
  const isHost = signed.signer === anchor.entry.next && next === signed.signer
  return isFamily && isHost && epoch === 0 && hop === 0
    ? undefined
    : 'its signer had no parent to spawn it from'
}

function append(
  { signer, clock }: CustodyParts,
  kept: Signed[],
  fields: Omit<TravelEntry, 'at'>,
): Position {
  const entry = { ...fields, at: Math.floor(clock.date()) }
  return positionOf(entry, [...kept, signedTravelEntry.sign(signer, entry)])
}

function positionOf({ born, epoch, hop, next, kind }: TravelEntry, log: Signed[]): Position {
  return { born, epoch, hop, peer: next, ended: kind === 'end', log }
}
