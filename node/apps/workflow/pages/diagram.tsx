import type { VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { InstanceView, TaskView } from '../../../../agents/apps/workflow/formats/views.ts'
import { Badge } from '../../../doors/console/web/parts/states.tsx'
import { counted } from '../../../doors/console/web/wording.ts'
import { standingText } from '../wording.ts'
import { arrowsOf, box, type Drawing, drawer, mostArrows, shortLabel } from './layout.ts'
import { StatusBadge, tones } from './status.tsx'

interface Props {
  view: InstanceView
  chosen: string | undefined
  onChoose(task: string): void
}

export function ProcessDiagram({
  view: { instance, tasks, edges },
  chosen,
  onChoose,
}: Props): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const measure = (): void => setWidth(frame.current?.clientWidth ?? 0)
    measure()
    addEventListener('resize', measure)
    return () => removeEventListener('resize', measure)
  }, [])
  // An instance keeps its tasks and edges for life.
  const drawIn = useMemo(() => {
    const arrows = arrowsOf(edges)
    return arrows.length > mostArrows
      ? undefined
      : drawer(
          tasks.map(({ task }) => task),
          arrows,
        )
  }, [instance])
  const drawing = width > 0 ? drawIn?.(width) : undefined
  const boxOf = (task: TaskView, at: number): VNode => {
    const middle = drawing?.boxes[at]
    const corner = middle && {
      left: `${middle.x - box.width / 2}px`,
      top: `${middle.y - box.height / 2}px`,
    }
    return (
      <button
        key={task.task}
        type="button"
        class={`task ${task.status} ${tones[task.status]}`}
        style={{ ...corner, ...sizeOf(box) }}
        title={`${task.task}\n${standingText(task)}`}
        aria-pressed={task.task === chosen}
        onClick={() => onChoose(task.task)}
      >
        <strong>{task.task}</strong>
        <span class="muted">{standingText(task)}</span>
        <span>
          <StatusBadge status={task.status} />{' '}
          {task.openIssues > 0 && <Badge tone="warn">{counted(task.openIssues, 'issue')}</Badge>}
        </span>
      </button>
    )
  }
  return (
    <>
      <div ref={frame} class="process">
        <div
          class={drawing ? 'drawing' : 'row'}
          style={drawing && { ...sizeOf(drawing), zoom: zoomFor(drawing, width) }}
        >
          {drawing && <Arrows drawing={drawing} />}
          {tasks.map(boxOf)}
        </div>
      </div>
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
