import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Command } from '../../parts/command.tsx'
import { Field, Form, Options } from '../../parts/form.tsx'
import { Card } from '../../parts/layout.tsx'
import { Problem } from '../../parts/states.tsx'
import { call, type OutputOf } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { useAnswer } from '../../peer/use-answer.ts'
import { timeOf } from '../../wording.ts'

type Level = 'member' | 'guest'
type Invited = OutputOf<'invite'> & { level: Level }

export function Invite(): VNode {
  const action = useAction()
  const [level, choose] = useState<Level>('member')
  const [invited, setInvited] = useState<Partial<Record<Level, Invited>>>({})
  async function invite(): Promise<void> {
    const made = { ...(await call('invite', { level })), level }
    setInvited(before => ({ ...before, [level]: made }))
  }
  const shown = invited[level]
  return (
    <Card title="Invite a peer">
      <Form class="row fields" onSubmit={() => action.run(invite)}>
        <Field label="Level">
          <select
            name="level"
            value={level}
            onChange={event => choose(event.currentTarget.value as Level)}
          >
            <Options values={['member', 'guest']} />
          </select>
        </Field>
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          Make a token
        </button>
      </Form>
      <Problem error={action.error} />
      {shown && <Token key={shown.token} {...shown} />}
    </Card>
  )
}

function Token({ token, level, expiresAt }: Invited): VNode {
  const { isOpen = true, usedBy } =
    useAnswer('invitation', { token }, ['peers', 'time']).value ?? {}
  if (usedBy)
    return (
      <p role="status">
        {usedBy} has used the token, and joined as a {level}.
      </p>
    )
  if (!isOpen) return <p role="status">The token has expired.</p>
  return (
    <>
      <p role="status">
        Run this on the other machine, and it joins as a <strong>{level}</strong>. It works once,
        until {timeOf(expiresAt)}.
      </p>
      <Command text={`are up --join ${token}`} />
    </>
  )
}
