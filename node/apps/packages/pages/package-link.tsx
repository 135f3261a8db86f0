import type { VNode } from 'preact'
import { linkTo } from '../../../doors/console/web/route.ts'

export function PackageLink({ name, version }: { name: string; version?: string }): VNode {
  return (
    <a href={linkTo('warehouse', version ? `${name}@${version}` : name)}>
      {name}
      {version && <span class="muted">@{version}</span>}
    </a>
  )
}
