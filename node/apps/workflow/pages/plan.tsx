import type { VNode } from 'preact'
import { type Priority, priorities } from '../../../../agents/apps/workflow/formats/views.ts'
import { Field, type Typed } from '../../../doors/console/web/parts/form.tsx'
import { Badge, type Tone } from '../../../doors/console/web/parts/states.tsx'
import { dateOf } from '../../../doors/console/web/wording.ts'

export interface Plan {
  priority?: Priority | undefined
  due?: string | undefined
}

const tones: Record<Priority, Tone> = {
  urgent: 'bad',
  high: 'warn',
  normal: 'plain',
  low: 'plain',
  lowest: 'plain',
}

export function PlanBadges({
  priority = 'normal',
  due,
  overdue,
}: Plan & { overdue?: boolean }): VNode {
  return (
    <>
      {priority !== 'normal' && <Badge tone={tones[priority]}>{priority} priority</Badge>}
      {due && (
        <Badge tone={overdue ? 'bad' : 'plain'}>
          {overdue ? 'was due' : 'due'} {dateOf(due)}
        </Badge>
      )}
    </>
  )
}

/** `unset` says what holds if no priority is chosen. */
export function PlanFields({ unset, plan = {} }: { unset: string; plan?: Plan }): VNode {
  const day = plan.due && new Date(plan.due).toLocaleDateString('sv')
  return (
    <>
      <Field label="Priority">
        <select name="priority">
          <option value="">{unset}</option>
          {priorities
            .filter(it => it !== unset)
            .map(it => (
              <option key={it} selected={it === plan.priority}>
                {it}
              </option>
            ))}
        </select>
      </Field>
      <Field label="Due">
        <input type="date" name="due" defaultValue={day} />
      </Field>
    </>
  )
}

/** The day ends in the browser's zone, which need not be the peer's. */
export function planIn({ priority, due }: Typed): Plan {
  return { priority: priority as Priority, due: due && new Date(`${due}T23:59:59`).toISOString() }
}
