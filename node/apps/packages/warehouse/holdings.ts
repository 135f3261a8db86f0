// Which tarballs of a name the peers hold.

import { LRUCache } from 'lru-cache'
import semver from 'semver'
import { z } from 'zod'
import { signedSchema } from '../../../../crypto/signed.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { AppHost } from '../../app-host.ts'
import type { Catalogue } from '../catalogue/catalogue.ts'
import type { CatalogueSync } from '../catalogue/sync.ts'
import { isTeammate } from '../catalogue/team.ts'
import type { WarehouseFor } from '../catalogue/visible.ts'
import type { Library } from '../directory/library.ts'
import type { DirectoryNews } from '../directory/news.ts'
import { audited } from './audited.ts'
import { type Keeping, keepingOf, keepings, stampOf } from './component.ts'
import { warehouseLimits } from './limits.ts'
import type { Manifest } from './manifest.ts'
import { checkManifest, openReceipt, type Receipt } from './receipt.ts'
import { levelOfPeer } from './trust.ts'
import type { Warehouse } from './warehouse.ts'

const listedSchema = z.object({
  receipt: signedSchema,
  manifest: z.string(),
  keeping: z.enum(keepings),
})

type Listed = z.infer<typeof listedSchema>

const listTarballs = defineCall({
  name: 'package-tarballs',
  request: z.object({
    name: z.string(),
    /** Only versions older than this. */
    before: z.string().refine(semver.valid).optional(),
  }),
  answer: z.object({
    tarballs: z.array(listedSchema),
    /** The `before` of the next page. */
    next: z.string().optional(),
    /** The holder keeps the name from guests. */
    isPrivate: z.boolean(),
  }),
})

/** One tarball at one peer. All but `holder` and `keeping` rests on the adder's signature. */
export interface Holding extends Receipt {
  addedBy: string
  manifest: Manifest
  holder: Member
  keeping: Keeping
}

export interface Survey {
  holdings: Holding[]
  absent: string[]
}

/** A member to ask, with the stamp that its answer should have if its summary is current. */
interface Holder {
  member: Member
  stamp: string | undefined
}

export interface SurveyPlan {
  holders: Holder[]
  absent: string[]
  /** The same for two plans that must give the same survey. */
  key: string
}

export interface HoldingsParts {
  host: AppHost
  warehouse: Warehouse
  warehouseFor: WarehouseFor
  catalogue: Catalogue
  sync: CatalogueSync
  library: Library
  news: DirectoryNews
}

/** Asks only the members whose summaries list a name, and only when those have changed. */
export class Holdings {
  /** By holder, name and stamp. */
  private readonly listings = new LRUCache<string, Holding[]>({
    maxSize: warehouseLimits.rememberedHoldings,
    sizeCalculation: holdings => holdings.length + 1,
  })

  constructor(private readonly parts: HoldingsParts) {
    const { host, warehouse, warehouseFor, catalogue } = parts
    host.calls.serve(listTarballs, ({ name, before }, from) => {
      const visible = warehouseFor(levelOfPeer(host, from))
      const isOlder = (it: { version: string }): boolean => !before || semver.lt(it.version, before)
      const versions = visible.versions(name).filter(isOlder)
      const isPrivate = versions.length > 0 && !catalogue.maySee('guest', name)
      const tarballs: Listed[] = []
      let pageBytes = 0
      for (const held of versions) {
        for (const component of visible.tarballs(held)) {
          const receipt = warehouse.receiptOf(component).signed
          const manifest = warehouse.manifestTextOf(component)
          tarballs.push({ receipt, manifest, keeping: keepingOf(component) })
          pageBytes += Buffer.byteLength(manifest) + receipt.bytes.length
        }
        if (pageBytes >= warehouseLimits.pageBytes)
          return { tarballs, isPrivate, next: held.version }
      }
      return { tarballs, isPrivate }
    })
  }

  /** It does no I/O but this peer's store. A member whose summary may be stale counts as a holder. */
  plan(name: string): SurveyPlan {
    const { host, warehouse, catalogue, library, news } = this.parts
    const holders: Holder[] = []
    const absent: string[] = []
    for (const member of host.members.all()) {
      if (member.key === host.members.self.key) {
        const stamp = warehouse.stampOf(name)
        if (stamp) holders.push({ member, stamp })
      } else if (!host.calls.canReach(member.key)) absent.push(member.name)
      else {
        const stamp = news.isCurrent(member) ? library.stampOf(member, name) : undefined
        // The question alone would tell a guest the name.
        if (stamp !== '' && catalogue.maySee(levelOfPeer(host, member.key), name))
          holders.push({ member, stamp })
      }
    }
    const key = [...holders.map(({ member, stamp }) => member.key + stamp), ...absent].join()
    return { holders, absent, key }
  }

  /** `isAsPlanned` is false if an answer was missing, or differed from its holder's summary. */
  async survey(name: string, plan: SurveyPlan): Promise<Survey & { isAsPlanned: boolean }> {
    const survey = { holdings: [] as Holding[], absent: [...plan.absent], isAsPlanned: true }
    const answers = await Promise.all(plan.holders.map(holder => this.listingOf(holder, name)))
    for (const [at, { member, stamp }] of plan.holders.entries()) {
      const holdings = answers[at]
      if (holdings) survey.holdings = survey.holdings.concat(holdings)
      else survey.absent.push(member.name)
      survey.isAsPlanned &&= holdings !== undefined && stampOf(holdings) === stamp
    }
    return survey
  }

  private async listingOf({ member, stamp }: Holder, name: string): Promise<Holding[] | undefined> {
    const known = stamp && this.listings.get(`${member.key} ${name} ${stamp}`)
    if (known) return known
    const holdings = await this.ask(member, name)
    if (holdings?.length) this.listings.set(`${member.key} ${name} ${stampOf(holdings)}`, holdings)
    return holdings
  }

  private async ask(holder: Member, name: string): Promise<Holding[] | undefined> {
    const { host, catalogue, sync } = this.parts
    const holdings: Holding[] = []
    let before: string | undefined
    for (let pages = 0; pages < warehouseLimits.pagesPerName; pages++) {
      const page = await host.calls.attempt(holder.key, listTarballs, { name, before })
      if (!page) return undefined
      // The claim is still on its way here, and without it these would pass for public.
      const isAhead =
        page.isPrivate && catalogue.maySee('guest', name) && isTeammate(host, holder.key)
      if (isAhead && !(await sync.pull(holder.key)) && catalogue.maySee('guest', name))
        return undefined
      for (const listed of page.tarballs) {
        const holding = audited(host, holder.name, () => holdingOf(host, holder, listed))
        if (holding?.name === name) holdings.push(holding)
      }
      before = page.next
      if (before === undefined) break
    }
    return holdings
  }
}

/** Throws if the receipt is false, or not that of the manifest. */
export function holdingOf(host: AppHost, holder: Member, listed: Listed): Holding {
  const receipt = openReceipt(listed.receipt)
  return {
    ...receipt,
    // No peer can have this name, so no reservation lets in what a stranger signed.
    addedBy: host.members.ever(receipt.adder)?.name ?? '(unknown peer)',
    manifest: checkManifest(receipt, listed.manifest),
    holder,
    keeping: listed.keeping,
  }
}
