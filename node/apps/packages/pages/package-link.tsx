import type { VNode } from 'preact'
import { linkTo } from '../../../doors/console/web/route.ts'

interface PackageLinkProps {
  name: string
  version?: string
  /** It leads to the newest version in this range, which it does not show. */
  range?: string
}

export function PackageLink({ name, version, range = version }: PackageLinkProps): VNode {
  return (
    <a class="whole" href={linkTo('warehouse', range ? `${name}@${range}` : name)}>
      {name}
      {version && <span class="muted">@{version}</span>}
    </a>
  )
}
