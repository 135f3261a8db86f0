// Which version each dist-tag of a team package names. Nothing here does I/O.
import semver from 'semver'
import { AreError } from '../../../errors.ts'
import { oneLine } from '../warehouse/manifest.ts'

export interface Tag {
  tag: string
  /** Without one, the tag was removed. */
  version?: string | undefined
  clock: number
}

interface Tagged {
  version: string
  clock: number
  /** Published under a tag other than `latest`, so it never becomes the latest by itself. */
  sideRelease: boolean
}

/** The last of `tags` for each tag, if it names one of `versions`, which come newest first. */
export function resolveTags(tags: Tag[], versions: Tagged[]): Record<string, string> {
  const last = new Map(tags.map(tag => [tag.tag, tag]))
  const live = [...last.values()].filter(tag => versions.some(it => it.version === tag.version))
  const merged = Object.fromEntries(live.map(({ tag, version }) => [tag, version as string]))
  const tagged = live.find(({ tag }) => tag === 'latest')
  const latest = latestOf(versions, tagged)
  return latest ? { ...merged, latest: latest.version } : {}
}

/** No other tag has a say, so to move or remove one never changes what a plain install takes. */
function latestOf(versions: Tagged[], tagged: Tag | undefined): Tagged | undefined {
  // `are add` sets no tag, so a release that came that way since must still become the latest.
  const supersedes = ({ version, clock, sideRelease }: Tagged): boolean =>
    !sideRelease && !semver.prerelease(version) && clock > (tagged?.clock ?? -1)
  return (
    versions.find(it => it.version === tagged?.version || supersedes(it)) ??
    versions.find(it => !it.sideRelease) ??
    // As at npm's registry, the first publication is the latest whatever its tag.
    versions.toSorted((a, b) => a.clock - b.clock)[0]
  )
}

/** npm's rules: a tag needs no escaping in a URL, and cannot be mistaken for a range. */
export function isTag(tag: string): boolean {
  return /^[\w.!~*'()-]{1,100}$/.test(tag) && semver.validRange(tag) === null
}

export function checkTag(tag: string): void {
  if (isTag(tag)) return
  const message = `"${oneLine(tag)}" cannot be a tag. Use a word that is no version range, such as beta.`
  throw new AreError('invalid', message)
}
