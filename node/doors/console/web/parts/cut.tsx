// Whatever shows less than the whole says so, in one of these ways.
import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { counted } from '../wording.ts'
import { Message } from './states.tsx'

/** Says what an answer lacks, a line for each reason. With none, it shows nothing. */
export function Gaps({ gaps }: { gaps: (string | false | 0 | undefined)[] }): VNode | null {
  const lines = gaps.filter(Boolean)
  if (lines.length === 0) return null
  return (
    <div class="problem warn" role="status">
      <Message text={lines.join('\n')} />
    </div>
  )
}

/** The start of a long text, with a button for the rest. */
export function CutText({ text, chars = 2000 }: { text: string; chars?: number }): VNode {
  const [isWhole, setWhole] = useState(false)
  if (isWhole || text.length <= chars) return <>{text}</>
  return (
    <>
      {text.slice(0, chars)}…{' '}
      <button type="button" class="link" onClick={() => setWhole(true)}>
        Show all {counted(text.length, 'character')}
      </button>
    </>
  )
}

interface CutListProps<Item> {
  items: Item[]
  most: number
  children(shown: Item[]): ComponentChildren
}

/** The first of a list, with a button for the rest. */
export function CutList<Item>({ items, most, children }: CutListProps<Item>): VNode {
  const [isWhole, setWhole] = useState(false)
  const isCut = !isWhole && items.length > most
  return (
    <>
      {children(isCut ? items.slice(0, most) : items)}
      {isCut && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show {(items.length - most).toLocaleString('en')} more
        </button>
      )}
    </>
  )
}
