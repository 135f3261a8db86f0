import assert from 'node:assert/strict'
import fc from 'fast-check'
import { arrowsOf, box, drawer } from '../../../../node/apps/workflow/pages/layout.ts'

describe("a process's diagram", () => {
  it('has one arrow for a pair of tasks, which is optional only if all of its edges are', () => {
    const arrows = arrowsOf([
      { from: 'a', to: 'b', deliverable: 'x', join: 'or' },
      { from: 'a', to: 'b', deliverable: 'y', join: 'and' },
      { from: 'a', to: 'c', deliverable: 'x', join: 'or' },
    ])
    assert.deepEqual(arrows, [
      { from: 'a', to: 'b', text: 'x, y', isOptional: false },
      { from: 'a', to: 'c', text: 'x', isOptional: true },
    ])
  })

  it('keeps boxes apart and arrows forward, whatever the tasks are named', () => {
    const tasks = ['__proto__', 'constructor', '', '7', '\0', 'n0', 'Write', 'Review']
    const place = fc.nat(tasks.length - 1)
    const property = fc.property(fc.array(fc.tuple(place, place)), fc.boolean(), (pairs, wide) => {
      const forward = pairs.filter(([from, to]) => from < to)
      const edges = forward.map(([from, to]) => ({
        from: tasks[from]!,
        to: tasks[to]!,
        join: 'and' as const,
      }))
      const { boxes, arrows } = drawer(tasks, arrowsOf(edges))(wide ? Infinity : 0)
      const axis = wide ? 'x' : 'y'
      for (const [from, to] of forward) assert.ok(boxes[from]![axis] < boxes[to]![axis])
      for (const { path } of arrows) assert.match(path, /^M[\d. ]+(L[\d. ]+)+$/)
      for (const [at, one] of boxes.entries()) {
        for (const { x, y } of boxes.slice(at + 1))
          assert.ok(Math.abs(one.x - x) >= box.width || Math.abs(one.y - y) >= box.height)
      }
    })
    fc.assert(property, { seed: 1, numRuns: 25 })
  })
})
