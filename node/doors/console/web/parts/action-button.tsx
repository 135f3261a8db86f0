import type { ComponentChildren, VNode } from 'preact'
import { useAction } from '../peer/use-action.ts'
import { Problem } from './states.tsx'

interface ActionButtonProps {
  act(): Promise<unknown>
  class?: string
  children: ComponentChildren
}

/** A button that shows that it is at work, and beside it why it failed. */
export function ActionButton({ act, class: look, children }: ActionButtonProps): VNode {
  const { isBusy, error, run } = useAction()
  return (
    <>
      {/* A second press while it is at work asks for nothing new. */}
      <button type="button" class={look} aria-busy={isBusy} onClick={() => isBusy || run(act)}>
        {children}
      </button>
      <Problem error={error} />
    </>
  )
}
