import type { VNode } from 'preact'
import type { LifeState } from '../../../../../kernel/lifecycle/life.ts'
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

export function LifeBadge({ state }: { state: LifeState }): VNode {
  return <Badge tone={tones[state]}>{state}</Badge>
}
