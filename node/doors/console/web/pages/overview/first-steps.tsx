import type { VNode } from 'preact'
import { appPages } from '../../../../../apps/pages.ts'
import { Card } from '../../parts/layout.tsx'
import { linkTo } from '../../route.ts'

/** For a peer that is alone, and where no agent has been launched. */
export function FirstSteps(): VNode {
  const steps = [
    {
      title: 'Launch an agent',
      text: 'Start with an example, and see its state, logs and result.',
      href: linkTo('agents', '', { launch: 'open' }),
    },
    {
      title: 'Invite another peer',
      text: 'With a second machine, agents have somewhere to travel.',
      href: linkTo('members'),
    },
    ...appPages.flatMap(({ firstStep, pages }) =>
      firstStep ? { href: linkTo(firstStep.path ?? pages[0]?.path ?? ''), ...firstStep } : [],
    ),
  ]
  return (
    <Card title="What to do next">
      <ul class="first-steps">
        {steps.map(({ title, text, href }) => (
          <li key={title} class="finding">
            <a href={href}>{title}</a>
            <span class="muted">{text}</span>
          </li>
        ))}
      </ul>
    </Card>
  )
}
