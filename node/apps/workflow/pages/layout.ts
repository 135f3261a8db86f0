// Where the boxes and arrows of a process go.

import { Graph, layout } from '@dagrejs/dagre'
import type { Edge } from '../../../../agents/apps/workflow/formats/views.ts'
import { shortened } from '../../../../agents/formats/shortened.ts'

export const box = { width: 200, height: 92 }
/** The time of a layout grows faster than the graph, and the page stands still meanwhile. */
export const mostArrows = 200
const label = { chars: 22, charWidth: 7, height: 18 }

interface Point {
  x: number
  y: number
}

/** The layout writes its places into the objects that it is given. */
type Placed = Partial<Point> & { points?: Point[] }

export interface Arrow {
  from: string
  to: string
  text: string
  /** The task can begin without it. */
  isOptional: boolean
}

export interface Drawing {
  width: number
  height: number
  /** The middle of each task's box, in the order of the tasks. */
  boxes: Point[]
  arrows: (Arrow & { path: string; middle: Point })[]
}

/** One for each pair of tasks, however many deliverables pass between them. */
export function arrowsOf(edges: Edge[]): Arrow[] {
  const pairs = new Map<string, Edge[]>()
  for (const edge of edges) {
    const key = JSON.stringify([edge.from, edge.to])
    pairs.set(key, [...(pairs.get(key) ?? []), edge])
  }
  return [...pairs.values()].map(same => {
    const { from = '', to = '' } = same[0] ?? {}
    const text = same.flatMap(edge => edge.deliverable ?? []).join(', ')
    return { from, to, text, isOptional: same.every(edge => edge.join === 'or') }
  })
}

export function shortLabel(text: string): string {
  return shortened(text, label.chars)
}

/** From left to right if that fits the width, and else downwards. */
export function drawer(tasks: string[], arrows: Arrow[]): (width: number) => Drawing {
  const across = drawTowards('LR', tasks, arrows)
  const down = drawTowards('TB', tasks, arrows)
  return width => (across.width <= width ? across : down)
}

function drawTowards(rankdir: 'LR' | 'TB', tasks: string[], arrows: Arrow[]): Drawing {
  const graph = new Graph().setGraph({ rankdir, nodesep: 24, ranksep: 40, marginx: 6, marginy: 6 })
  // By number, since the library keeps its nodes in plain objects and a task may have any name.
  const idOf = (task: string): string => `n${tasks.indexOf(task)}`
  const boxes = tasks.map((task): Placed => {
    const node = { ...box, x: 0, y: 0 }
    graph.setNode(idOf(task), node)
    return node
  })
  const lines = arrows.map(({ from, to, text }): Placed => {
    const width = shortLabel(text).length * label.charWidth
    const line = {
      points: [],
      width,
      height: text ? label.height : 0,
      labelpos: 'c',
      labeloffset: 0,
    }
    graph.setEdge(idOf(from), idOf(to), line)
    return line
  })
  layout(graph)
  const { width, height } = graph.graph()
  return {
    width,
    height,
    boxes: boxes.map(({ x = 0, y = 0 }) => ({ x, y })),
    arrows: arrows.map((arrow, at) => {
      const { points = [], x = 0, y = 0 } = lines[at] ?? {}
      const path = `M${points.map(point => `${point.x} ${point.y}`).join('L')}`
      return { ...arrow, path, middle: { x, y } }
    }),
  }
}
