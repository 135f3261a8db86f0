import { hashOf } from '../../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../../crypto/keys.ts'
import { AreError } from '../../../../errors.ts'
import type { Member } from '../../../../network/membership/members.ts'
import { Maps } from '../../../../platform/store/maps.ts'
import { connectedMembers, syncWithMembers } from '../anti-entropy.ts'
import { type Component, compareText, idOf } from '../component.ts'
import { warehouseLimits } from '../limits.ts'
import { hasSay, levelOfPeer } from '../trust.ts'
import type { UpkeepParts } from './parts.ts'
import { pinCopy, unpinCopies } from './pin-hosting.ts'
import type { TreeOptions } from './tree.ts'

export interface Spread extends TreeOptions {
  pin: string
  tarballs: Component[]
  count: number
  /** Peers that hold the package anyway, where a copy adds least. */
  holders: string[]
}

export interface Refusal {
  peer: string
  reason: string
}

/** Gets other peers to keep this peer's pins, and to let go of them. */
export class PinCopies {
  /** By pin, the peers that have confirmed all of it. */
  private readonly keepers: Maps<true>
  /** By peer, the pins that it may hold in whole or part, and should not. */
  private readonly stale: Maps<true>
  private spreading: string | undefined

  constructor(private readonly parts: UpkeepParts) {
    this.keepers = new Maps(parts.host.store, 'package-pin-keeper')
    this.stale = new Maps(parts.host.store, 'package-pin-stale')
    syncWithMembers(parts.host, ({ key }) => this.clearUp(key))
  }

  /** Present members only. */
  keepersOf(pin: string): string[] {
    const members = this.keepers.keys(pin).flatMap(key => this.parts.host.members.get(key) ?? [])
    return members.map(({ name }) => name).sort(compareText)
  }

  /** Tries peers until `count` of them keep the pin. Calls must not overlap. */
  async spread(order: Spread): Promise<{ copies: string[]; refusals: Refusal[] }> {
    const { pin, count } = order
    const confirmed: Member[] = []
    const refusals: Refusal[] = []
    this.spreading = pin
    try {
      for (const member of this.candidates(order)) {
        if (confirmed.length >= count) break
        const reason = await this.copyTo(member, order)
        if (reason === undefined) confirmed.push(member)
        else refusals.push({ peer: member.name, reason })
      }
    } finally {
      this.spreading = undefined
    }
    // Earlier copies are given up only when there are enough without them.
    const keep = confirmed.length < count ? this.keepers.keys(pin) : confirmed.map(it => it.key)
    await this.withdraw(pin, keep)
    return { copies: confirmed.map(({ name }) => name).sort(compareText), refusals }
  }

  /** Returns the peers that will let go only when they are next connected. */
  async withdraw(pin: string, except: PublicKey[] = []): Promise<string[]> {
    const { host } = this.parts
    const leaving = this.keepers.keys(pin).filter(key => !except.includes(key))
    for (const key of leaving) {
      this.keepers.delete(pin, key)
      this.stale.put(key, pin, true)
    }
    await Promise.all(connectedMembers(host).map(({ key }) => this.clearUp(key)))
    return leaving.filter(key => this.stale.get(key, pin)).map(key => host.nameOf(key))
  }

  /** Those that keep it already come first. The hash spreads different pins over the network. */
  private candidates({ pin, holders, tarballs }: Spread): Member[] {
    const { host, catalogue } = this.parts
    const maySeeAll = ({ key }: Member): boolean => {
      const level = levelOfPeer(host, key)
      return tarballs.every(({ name }) => catalogue.maySee(level, name))
    }
    const rankOf = ({ key, name }: Member): string => {
      const isNew = !this.keepers.get(pin, key)
      const marks = [isNew, !hasSay(host, key), holders.includes(name)]
      return marks.map(Number).join('') + hashOf(pin + key)
    }
    return connectedMembers(host)
      .filter(maySeeAll)
      .sort((a, b) => compareText(rankOf(a), rankOf(b)))
  }

  /** Returns why it failed, if it did. */
  private async copyTo({ key, name }: Member, order: Spread): Promise<string | undefined> {
    const { host, warehouse } = this.parts
    const { pin, tarballs, onProgress, signal } = order
    const { pinCopyMs } = warehouseLimits
    // Written first, so that half a copy is cleared up after a crash too.
    if (!this.keepers.get(pin, key)) this.stale.put(key, pin, true)
    try {
      for (const [at, tarball] of tarballs.entries()) {
        signal?.throwIfAborted()
        const receipt = warehouse.receiptOf(tarball).signed
        await host.calls.call(key, pinCopy, { pin, receipt }, pinCopyMs)
        const doing = `Copying to ${name}`
        onProgress?.({ doing, done: at + 1, total: tarballs.length, id: idOf(tarball) })
      }
      const except = tarballs.map(({ integrity }) => integrity)
      await host.calls.call(key, unpinCopies, { pin, except }, pinCopyMs)
    } catch (error) {
      if (error instanceof AreError) return error.message
      throw error
    }
    this.stale.delete(key, pin)
    this.keepers.put(pin, key, true)
    return undefined
  }

  private async clearUp(peer: PublicKey): Promise<void> {
    const isDue = (pin: string): boolean =>
      pin !== this.spreading && this.stale.get(peer, pin) === true
    for (const pin of this.stale.keys(peer)) {
      if (!isDue(pin)) continue
      if (!(await this.parts.host.calls.attempt(peer, unpinCopies, { pin, except: [] }))) return
      if (isDue(pin)) this.stale.delete(peer, pin)
    }
  }
}
