import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { PublicKey } from '../../../../../crypto/keys.ts'
import { countSchema } from '../../../../../crypto/packing.ts'
import { type Signed, SignedKind, signedSchema } from '../../../../../crypto/signed.ts'
import { defineCall } from '../../../../kernel/base/calls.ts'
import { configLimits } from '../../../../limits.ts'
import type { Member } from '../../../../network/membership/members.ts'
import type { Link } from '../../../../network/transport/network.ts'
import { Maps } from '../../../../platform/store/maps.ts'
import type { AppHost } from '../../../app-host.ts'
import { syncWithMembers } from '../anti-entropy.ts'
import { type Rules, rulesOf } from './rules.ts'

const listSchema = z.object({
  /** A higher one replaces the signer's earlier list. */
  serial: countSchema,
  reserved: z.array(z.tuple([z.string().max(214), z.array(z.string().max(256))])),
})

type List = z.infer<typeof listSchema>

const lists = new SignedKind('list of reservations', listSchema)

const postList = defineCall({
  name: 'package-reservations',
  request: signedSchema.refine(({ bytes }) => bytes.length <= configLimits.fileBytes),
  /** False if the peer has not heard of the signer yet. */
  answer: z.boolean(),
})

interface Posted extends List {
  signed: Signed
  rules: Rules
}

const all = 'all'

/**
 * Each member's latest list of reservations. Lists are signed, stored and passed on by everyone,
 * so they hold while their author is off, also for a peer that joins meanwhile.
 */
export class Board {
  readonly posted = new Map<PublicKey, Posted>()
  private readonly stored: Maps<Signed>
  /** For each connection, the serials that its other end has acknowledged. */
  private readonly told = new WeakMap<Link, Map<PublicKey, number>>()

  constructor(
    private readonly host: AppHost,
    private readonly own: () => List['reserved'],
  ) {
    this.stored = new Maps(host.store, 'package-reservations')
    for (const [, signed] of this.stored.entries(all)) this.index(signed, lists.read(signed))
    host.calls.serve(postList, signed => this.receive(signed))
    // A member on standby hears it from its own neighbours.
    syncWithMembers(
      host,
      async member => host.network.link(member.key)?.onStandby || this.tell(member),
    )
  }

  /** Resolves with whether that member now has this peer's own list. */
  async tell({ key: peer }: Member): Promise<boolean> {
    const { calls, members, network } = this.host
    const link = network.link(peer)
    if (!link) return false
    this.signOwn()
    const told = this.told.get(link) ?? new Map<PublicKey, number>()
    this.told.set(link, told)
    const isTold = (signer: PublicKey): boolean =>
      told.get(signer) === this.posted.get(signer)?.serial
    for (const [signer, { signed, serial }] of this.posted) {
      if (isTold(signer) || !members.get(signer)) continue
      const isTaken = await calls.attempt(peer, postList, signed)
      if (isTaken === undefined) break
      if (isTaken) told.set(signer, serial)
    }
    return isTold(members.self.key)
  }

  /** After a restore, a peer gets its own newer list back from the others, and then outbids it. */
  private signOwn(): void {
    const { clock, members, signer } = this.host
    const last = this.posted.get(members.self.key)
    const reserved = this.own()
    if (isDeepStrictEqual(reserved, last?.reserved ?? [])) return
    const list = { serial: Math.max(Math.floor(clock.now()), (last?.serial ?? 0) + 1), reserved }
    this.post(lists.sign(signer, list), list)
  }

  private receive(signed: Signed): boolean {
    if (!this.host.members.ever(signed.signer)) return false
    const list = lists.open(signed)
    if (list.serial > (this.posted.get(signed.signer)?.serial ?? -1)) this.post(signed, list)
    return true
  }

  private post(signed: Signed, list: List): void {
    this.stored.put(all, signed.signer, signed)
    this.index(signed, list)
  }

  private index(signed: Signed, list: List): void {
    const rules = rulesOf(this.host.nameOf(signed.signer), list.reserved)
    this.posted.set(signed.signer, { ...list, signed, rules })
  }
}
