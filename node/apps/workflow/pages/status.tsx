import type { VNode } from 'preact'
import type {
  InstanceStatus,
  TaskStatus,
  TaskView,
} from '../../../../agents/apps/workflow/formats/views.ts'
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

interface Props {
  status: InstanceStatus | TaskStatus
  final?: boolean
}

export function StatusBadge({ status, final = true }: Props): VNode {
  return (
    <Badge tone={final ? tones[status] : 'warn'}>{final ? status : `${status}, provisional`}</Badge>
  )
}

export function TaskBadge({ task: { status, answers } }: { task: TaskView }): VNode {
  const final = status !== 'complete' || answers.every(answer => answer.final)
  return <StatusBadge status={status} final={final} />
}
