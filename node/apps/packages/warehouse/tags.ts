import semver from 'semver'
import { z } from 'zod'
import { countSchema } from '../../../../crypto/packing.ts'
import { AreError } from '../../../errors.ts'
import type { Clock } from '../../../platform/clock.ts'
import type { Store } from '../../../platform/store/store.ts'
import { Table } from '../../../platform/store/table.ts'
import { warehouseLimits } from './limits.ts'
import { oneLine } from './manifest.ts'

/** One without a version says that the tag was removed, which overrides older ones elsewhere. */
export const tagSchema = z.object({
  tag: z.string().refine(isTag),
  version: z.string().optional(),
  setAt: countSchema,
})

export type Tag = z.infer<typeof tagSchema>

/** The dist-tags that were set on this peer. */
export class Tags {
  private readonly byName: Table<Tag[]>

  constructor(
    store: Store,
    private readonly clock: Clock,
  ) {
    this.byName = new Table(store, 'package-tags')
  }

  of(name: string): Tag[] {
    return this.byName.get(name) ?? []
  }

  set(name: string, tag: string, version: string | undefined): void {
    if (!isTag(tag)) {
      const message = `"${oneLine(tag)}" cannot be a tag. Use a word that is no version range, such as beta.`
      throw new AreError('invalid', message)
    }
    const tags = this.of(name)
    const others = tags.filter(other => other.tag !== tag)
    if (others.length >= warehouseLimits.tagsPerName) {
      const removed = others.findIndex(other => other.version === undefined)
      if (removed < 0)
        throw new AreError('invalid', `${name} has ${others.length} tags. Remove one first.`)
      others.splice(removed, 1)
    }
    const setAt = Math.max(Math.floor(this.clock.now()), ...tags.map(other => other.setAt + 1))
    this.byName.put(name, [...others, { tag, version, setAt }])
  }
}

interface Release {
  version: string
  addedAt: number
  sideRelease: boolean
}

/** The last word on each tag, if it names one of `versions`, which come newest first. */
export function mergeTags(tags: Tag[], versions: Release[]): Record<string, string> {
  const last = new Map(tags.toSorted((a, b) => a.setAt - b.setAt).map(tag => [tag.tag, tag]))
  const live = [...last.values()].filter(tag => versions.some(it => it.version === tag.version))
  const merged = Object.fromEntries(live.map(({ tag, version }) => [tag, version as string]))
  const tagged = live.find(({ tag }) => tag === 'latest')
  const latest = latestOf(versions, tagged)
  return latest ? { ...merged, latest: latest.version } : {}
}

/** No other tag has a say, so to move or remove one never changes what a plain install takes. */
function latestOf(versions: Release[], tagged: Tag | undefined): Release | undefined {
  // `are add` sets no tag, so a release that came that way since must still become the latest.
  const supersedes = ({ version, addedAt, sideRelease }: Release): boolean =>
    !sideRelease && !semver.prerelease(version) && addedAt > (tagged?.setAt ?? -1)
  return (
    versions.find(it => it.version === tagged?.version || supersedes(it)) ??
    versions.find(it => !it.sideRelease) ??
    // As at npm's registry, the first publication is the latest whatever its tag.
    versions.toSorted((a, b) => a.addedAt - b.addedAt)[0]
  )
}

/** npm's rules: a tag needs no escaping in a URL, and cannot be mistaken for a range. */
function isTag(tag: string): boolean {
  return /^[\w.!~*'()-]{1,100}$/.test(tag) && semver.validRange(tag) === null
}
