import type { VNode } from 'preact'
import type { InstanceStatus, TaskStatus } from '../../../../../../agents/formats/workflow/views.ts'
import { Badge, type Tone } from '../../parts/states.tsx'

export const tones: Record<InstanceStatus | TaskStatus, Tone> = {
  active: 'busy',
  ready: 'busy',
  complete: 'good',
  rejected: 'bad',
  cancelled: 'plain',
  wait: 'plain',
  skipped: 'plain',
}

export function StatusBadge({ status }: { status: InstanceStatus | TaskStatus }): VNode {
  return <Badge tone={tones[status]}>{status}</Badge>
}
