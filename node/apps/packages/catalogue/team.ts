// The members that keep the catalogue and the team's tarballs.
import { hashOf } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import { compareText } from '../warehouse/component.ts'
import { hasSay } from '../warehouse/trust.ts'

/** A peer that was invited as a guest is never one, whatever level this peer gives it. */
export function isTeammate(host: AppHost, peer: PublicKey): boolean {
  return host.members.get(peer)?.level === 'member' && hasSay(host, peer)
}

/** This peer included. A guest keeps what it claims to itself, and so is a team of one. */
export function teamOf(host: AppHost): Member[] {
  const { self } = host.members
  if (self.level === 'guest') return [self]
  return host.members.all().filter(({ key }) => isTeammate(host, key))
}

export function connectedTeamOf(host: AppHost): Member[] {
  return teamOf(host).filter(({ key }) => host.calls.canReach(key))
}

export function requireTeammate(host: AppHost, peer: PublicKey): void {
  if (peer === host.members.self.key || isTeammate(host, peer)) return
  throw new AreError('forbidden', `${host.nameOf(peer)} is a guest at ${host.members.self.name}.`)
}

/** Rendezvous hashing: every peer finds the same order for a key, and keys spread evenly. */
export function rankedFor(key: string, members: Member[]): Member[] {
  return members
    .map(member => ({ member, rank: hashOf(key + member.key) }))
    .sort((a, b) => compareText(a.rank, b.rank))
    .map(({ member }) => member)
}
