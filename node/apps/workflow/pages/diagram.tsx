import type { ComponentChildren, CSSProperties, VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Edge, TaskOutline } from '../../../../agents/apps/workflow/formats/views.ts'
import { arrowsOf, box, type Drawing, drawer, mostArrows, shortLabel } from './layout.ts'

interface Props<Task> {
  tasks: Task[]
  edges: Edge[]
  /** Draws a task's box, with that size and place. */
  children(task: Task, style: CSSProperties): ComponentChildren
}

export function ProcessDiagram<Task extends TaskOutline>({
  tasks,
  edges,
  children,
}: Props<Task>): VNode {
  const frame = useRef<HTMLElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const measure = (): void => setWidth(frame.current?.clientWidth ?? 0)
    measure()
    addEventListener('resize', measure)
    return () => removeEventListener('resize', measure)
  }, [])
  const names = tasks.map(({ task }) => task)
  const drawIn = useMemo(() => {
    const arrows = arrowsOf(edges)
    return arrows.length > mostArrows ? undefined : drawer(names, arrows)
  }, [JSON.stringify([names, edges])])
  const drawing = width > 0 ? drawIn?.(width) : undefined
  const boxOf = (task: Task, at: number): ComponentChildren => {
    const middle = drawing?.boxes[at]
    const corner = middle && {
      left: `${middle.x - box.width / 2}px`,
      top: `${middle.y - box.height / 2}px`,
    }
    return children(task, { ...corner, ...sizeOf(box) })
  }
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <section ref={frame} class="process" aria-label="Diagram" tabIndex={0}>
        <div
          class={drawing ? 'drawing' : 'row'}
          style={drawing && { ...sizeOf(drawing), zoom: zoomFor(drawing, width) }}
        >
          {drawing && <Arrows drawing={drawing} />}
          {tasks.map(boxOf)}
        </div>
      </section>
      {!drawIn && <p class="muted">There are too many arrows to draw. The tasks are in order.</p>}
      {drawing?.arrows.some(arrow => arrow.isOptional) && (
        <p class="muted">A dashed arrow is one of several ways for a task to begin.</p>
      )}
    </>
  )
}

/** What would be too small to read scrolls instead. */
function zoomFor(drawing: Drawing, width: number): string {
  return String(Math.max(0.55, Math.min(1, (width - 1) / drawing.width)))
}

function sizeOf({ width, height }: typeof box): Record<string, string> {
  return { width: `${width}px`, height: `${height}px` }
}

/** Screen readers get the same from a task's explanation. */
function Arrows({ drawing: { width, height, arrows } }: { drawing: Drawing }): VNode {
  return (
    <svg width={width} height={height} aria-hidden="true">
      <marker
        id="arrowhead"
        refX="8"
        refY="4"
        markerWidth="8"
        markerHeight="8"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0L8 4L0 8Z" />
      </marker>
      {arrows.map(({ path, isOptional }) => (
        <path
          key={path}
          d={path}
          class={isOptional ? 'flow optional' : 'flow'}
          marker-end="url(#arrowhead)"
        />
      ))}
      {arrows.map(({ path, text, middle }) => (
        <text key={path} {...middle}>
          {shortLabel(text)}
        </text>
      ))}
    </svg>
  )
}
