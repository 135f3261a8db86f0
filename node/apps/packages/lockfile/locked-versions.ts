import { z } from 'zod'
import type { PackageVersion } from '../../../../agents/apps/packages/sdk/warehouse.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { groupBy } from '../../../group-by.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import { Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { connectedMembers } from '../warehouse/anti-entropy.ts'
import { idOf } from '../warehouse/component.ts'
import { hasSay } from '../warehouse/trust.ts'
import { splitSpec } from './entry.ts'
import { lockfileLimits } from './limits.ts'

const listSchema = z.object({
  digest: z.string().max(64),
  ids: z.array(z.string().max(512)).max(lockfileLimits.rememberedVersions),
})

type List = z.infer<typeof listSchema>

const listLocked = defineCall({
  name: 'package-locked-versions',
  request: z.object({ digest: z.string().max(64) }),
  /** Absent if the asker has it. */
  answer: z.object({ list: listSchema.optional() }),
})

/**
 * The versions that the lockfiles of stocked projects name. From version 11 on, pnpm asks for the
 * date of every locked package before it installs any, also of those for other platforms, which no
 * peer may hold.
 */
export class LockedVersions {
  /** By member. They outlast its absence. */
  private readonly lists: Table<List>
  private byName: Map<string, string[]> | undefined
  private asking: Promise<void> | undefined
  private askedAt = -Infinity

  constructor(
    private readonly host: AppHost,
    isPublic: (name: string) => boolean,
  ) {
    this.lists = new Table(host.store, 'package-locked-versions')
    host.calls.serve(listLocked, ({ digest }, from) => {
      const own = this.lists.get(host.members.self.key)
      if (!own || own.digest === digest) return {}
      const ids = own.ids.filter(id => hasSay(host, from) || isPublic(splitSpec(id)[0]))
      return { list: { ...own, ids } }
    })
  }

  /** The oldest go first. */
  note(versions: Iterable<PackageVersion>): void {
    const { key } = this.host.members.self
    const before = this.lists.get(key)?.ids ?? []
    const all = new Set([...before, ...[...versions].map(idOf)])
    if (all.size === before.length) return
    const ids = [...all].slice(-lockfileLimits.rememberedVersions)
    this.put(key, { digest: hashOf(ids.join()), ids })
  }

  /** `isNeeded` if an install fails without an answer, which must then be fresh. */
  async of(name: string, isNeeded: boolean): Promise<string[]> {
    const isStale = performance.now() - this.askedAt > lockfileLimits.lockedFreshMs
    if (isStale || (isNeeded && this.known(name).length === 0)) {
      this.asking ??= this.askMembers().finally(() => {
        this.asking = undefined
        this.askedAt = performance.now()
      })
      await this.asking
    }
    return this.known(name)
  }

  private known(name: string): string[] {
    const { members } = this.host
    this.byName ??= groupBy(
      [...new Set(members.all().flatMap(({ key }) => this.lists.get(key)?.ids ?? []))],
      id => splitSpec(id)[0],
    )
    return (this.byName.get(name) ?? []).map(id => splitSpec(id)[1])
  }

  private async askMembers(): Promise<void> {
    const { host } = this
    const members = connectedMembers(host).filter(({ key }) => hasSay(host, key))
    await Promise.all(
      members.map(async ({ key }) => {
        const digest = this.lists.get(key)?.digest ?? ''
        const answer = await host.calls.attempt(key, listLocked, { digest })
        if (answer?.list) this.put(key, answer.list)
      }),
    )
  }

  private put(member: string, list: List): void {
    this.lists.put(member, list)
    this.byName = undefined
  }
}
