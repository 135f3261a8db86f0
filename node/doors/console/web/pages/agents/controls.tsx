import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { ActionButton } from '../../parts/action-button.tsx'
import { Confirm, Form, Options } from '../../parts/form.tsx'
import { Problem } from '../../parts/states.tsx'
import { call } from '../../peer/api.ts'
import { useAction } from '../../peer/use-action.ts'
import { reachableNames, usePeers } from '../../peer/use-peers.ts'

type Props = { agent: string; at: string }

interface ControlsProps extends Props {
  state: string
  refuses?: string[] | undefined
}

const killing = 'It ends for good. Its logs and events stay at its home.'

export function Controls({ agent, at, state, refuses = [] }: ControlsProps): VNode {
  const order = state === 'suspended' ? 'resume' : 'suspend'
  return (
    <div class="row">
      <ActionButton key={order} act={() => call(order, { agent })}>
        {order === 'resume' ? 'Resume' : 'Suspend'}
      </ActionButton>
      {!refuses.includes('move') && <Move agent={agent} at={at} />}
      {!refuses.includes('kill') && (
        <Confirm verb="Kill" subject={agent} onConfirm={() => call('kill', { agent })}>
          {killing}
        </Confirm>
      )}
      {refuses.length > 0 && <span class="muted">It is built into its peer, and stays there.</span>}
    </div>
  )
}

/** The list does not follow the agent, so that the choice stays while it travels. */
function Move({ agent, at }: Props): VNode | null {
  const action = useAction()
  const [peer, choose] = useState('')
  const peers = [...new Set([...reachableNames(usePeers().value), peer])].filter(Boolean)
  if (peers.every(name => name === at) && !peer) return null
  return (
    <>
      <Form class="row" onSubmit={() => action.run(() => call('move', { agent, peer }))}>
        <button type="submit" aria-busy={action.isBusy}>
          Move to
        </button>
        <select
          name="peer"
          aria-label="Destination"
          required
          value={peer}
          onChange={event => choose(event.currentTarget.value)}
        >
          <option value="">choose a peer</option>
          <Options values={peers} />
        </select>
      </Form>
      <Problem error={action.error} />
    </>
  )
}

/** For an agent whose peer cannot take an order. */
export function Rescue({ agent, at, isLost }: Props & { isLost: boolean }): VNode {
  return (
    <div class="row">
      <Confirm verb="Recover" subject={agent} onConfirm={() => call('recover', { agent })}>
        {!isLost && `Do this only if ${at} is gone for good. `}It starts again from its latest
        checkpoint. What it did after that may be repeated, and mail that only {at} had is gone.
      </Confirm>
      <Confirm verb="Kill" subject={agent} onConfirm={() => call('kill', { agent, force: true })}>
        {killing}
      </Confirm>
      {!isLost && <span class="muted">It goes on by itself when {at} is back.</span>}
    </div>
  )
}
