import type { ComponentChildren, VNode } from 'preact'
import type { ListedAgent } from '../../../../api/operations/management.ts'
import { concernsOf } from '../../../concerns.ts'
import { AgentLink, Name } from '../../parts/links.tsx'
import { Table } from '../../parts/table.tsx'
import { LifeBadge } from './life-badge.tsx'

interface AgentTableProps {
  rows: ListedAgent[]
  empty: ComponentChildren
}

export function AgentTable({ rows, empty }: AgentTableProps): VNode {
  return (
    <Table
      rows={rows}
      keyOf={row => row.agent}
      empty={empty}
      columns={{
        Agent: row => <AgentLink agent={row.agent} />,
        State: row => <LifeBadge row={row} />,
        At: ({ state, at, to }) => state !== 'lost' && <Name>{to ? `${at} → ${to}` : at}</Name>,
        Notes: row =>
          [
            ...concernsOf(row),
            row.endedInError && 'It ended with an error.',
            row.version && `Version ${row.version}.`,
          ]
            .filter(Boolean)
            .join(' ') || undefined,
      }}
    />
  )
}
