import type { VNode } from 'preact'
import type { InstanceStatus, TaskStatus } from '../../../../agents/apps/workflow/formats/views.ts'
import { Badge, type Tone } from '../../../doors/console/web/parts/states.tsx'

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
