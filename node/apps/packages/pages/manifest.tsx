import type { VNode } from 'preact'
import { Name } from '../../../doors/console/web/parts/links.tsx'
import { Problem } from '../../../doors/console/web/parts/states.tsx'
import { Table } from '../../../doors/console/web/parts/table.tsx'
import type { Dependency } from '../warehouse/dependencies.ts'
import { PackageLink } from './package-link.tsx'

export function Dependencies({ dependencies }: { dependencies: Dependency[] }): VNode {
  return (
    <Table
      rows={dependencies}
      empty="It has no dependencies."
      columns={{
        Dependency: ({ name, range, isFromRegistry }) =>
          isFromRegistry ? <PackageLink name={name} range={range} /> : <Name>{name}</Name>,
        Range: one => <code>{one.range}</code>,
      }}
    />
  )
}

export function InstallScripts({ scripts = [] }: { scripts: string[] | undefined }): VNode {
  const warning = `npm will run its scripts: ${scripts.join(', ')}. \`--ignore-scripts\` prevents that.`
  return <Problem tone="warn" error={scripts.length > 0 ? warning : undefined} />
}
