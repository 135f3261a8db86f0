import { z } from 'zod'
import { signedSchema } from '../../../../../crypto/signed.ts'
import { defineCall } from '../../../../kernel/base/calls.ts'
import { connectedMembers } from '../anti-entropy.ts'
import type { Component } from '../component.ts'
import { warehouseLimits } from '../limits.ts'
import { givesWay, openReceipt, type Receipt, replaces } from '../receipt.ts'
import { hasSay } from '../trust.ts'
import type { UpkeepParts } from './parts.ts'

const vouchFor = defineCall({
  name: 'package-vouch',
  request: z.object({ receipts: z.array(signedSchema).max(warehouseLimits.vouchTarballs) }),
  /** For each, whether the network can spare the asker's copy. */
  answer: z.array(z.boolean()),
})

/**
 * Finds out which tarballs the network can spare. A peer never vouches for a copy that it is about
 * to drop itself, so peers that trim at the same moment cannot all count on each other.
 */
export class Vouching {
  private readonly leaving = new Set<string>()

  constructor(private readonly parts: UpkeepParts) {
    parts.host.calls.serve(vouchFor, async ({ receipts }) => {
      const answers: boolean[] = []
      for (const receipt of receipts.map(openReceipt)) answers.push(await this.covers(receipt))
      return answers
    })
  }

  /** `decide` learns which can go, and must drop them before it returns. Calls must not overlap. */
  async ask(tarballs: Component[], decide: (spare: Component[]) => void): Promise<void> {
    const { host, warehouse } = this.parts
    const held = tarballs.filter(tarball => warehouse.tarball(tarball))
    const open = new Map(held.map(tarball => [tarball, warehouse.receiptOf(tarball).signed]))
    for (const { integrity } of held) this.leaving.add(integrity)
    try {
      const witnesses = connectedMembers(host).filter(({ key }) => hasSay(host, key))
      for (const { key } of [host.members.self, ...witnesses]) {
        if (open.size === 0) break
        const request = { receipts: [...open.values()] }
        const answers = await host.calls.attempt(key, vouchFor, request, warehouseLimits.vouchMs)
        for (const [at, tarball] of [...open.keys()].entries()) {
          if (answers?.[at]) open.delete(tarball)
        }
      }
      decide(held.filter(tarball => !open.has(tarball)))
    } finally {
      this.leaving.clear()
    }
  }

  private async covers(asked: Receipt): Promise<boolean> {
    const { warehouse, exchange } = this.parts
    const stays = (held: Component): boolean =>
      !this.leaving.has(held.integrity) && warehouse.tarball(held) !== undefined
    const fitting = warehouse.tarballs(asked).filter(held => {
      // A copy that is hidden is of no use to anyone.
      const isOffered = exchange.offers(held)
      const own = warehouse.receiptOf(held)
      return (isOffered || own.adder === asked.adder) && standsIn(own, asked)
    })
    for (const held of fitting) {
      if (stays(held) && (await warehouse.isIntact(held)) && stays(held)) return true
    }
    return false
  }
}

/** The same tarball, the original of a repack that no lockfile can name, or its adder's replacement. */
function standsIn(held: Receipt, asked: Receipt): boolean {
  const isItsOriginal = held.original && asked.searchOnly === true
  return (
    held.integrity === asked.integrity ||
    isItsOriginal ||
    (replaces(held, asked) && !givesWay(asked, held))
  )
}
