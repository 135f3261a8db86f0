import type { VNode } from 'preact'
import type { LifeState } from '../../../../../kernel/lifecycle/life.ts'
import type { ListedAgent } from '../../../../api/operations/management.ts'
import { concernsOf } from '../../../concerns.ts'
import { Badge, type Tone } from '../../parts/states.tsx'

const tones: Record<LifeState, Tone> = {
  initial: 'busy',
  running: 'busy',
  idle: 'good',
  suspended: 'warn',
  migrating: 'busy',
  serializing: 'busy',
  failed: 'bad',
  lost: 'bad',
  ended: 'plain',
}

export function LifeBadge({ row }: { row: ListedAgent }): VNode {
  const { state, unreachable } = row
  if (tones[state] === 'bad') return <Badge tone="bad">{state}</Badge>
  // Only its host knows its state.
  if (unreachable) return <Badge tone="warn">out of reach</Badge>
  if (concernsOf(row).length > 0) return <Badge tone="bad">{state}, needs attention</Badge>
  return <Badge tone={tones[state]}>{state}</Badge>
}
