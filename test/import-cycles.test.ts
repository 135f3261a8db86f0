import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import { root } from './docs/pages.ts'

/** Each largest set of files that all reach each other, by Tarjan's algorithm. Types count. */
function cyclesAmong(files: string[]): string[][] {
  const importsOf = (file: string) =>
    [...readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+\.tsx?)'/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter(path => files.includes(path))
  const cycles: string[][] = []
  const stack: string[] = []
  const lowest = new Map<string, number>()
  const visit = (file: string): number => {
    const known = lowest.get(file)
    if (known !== undefined) return known
    const depth = stack.push(file) - 1
    lowest.set(file, depth)
    const reached = Math.min(depth, ...importsOf(file).map(visit))
    lowest.set(file, reached)
    if (reached < depth) return reached
    const component = stack.splice(depth)
    for (const member of component) lowest.set(member, Infinity)
    if (component.length > 1) cycles.push(component)
    return Infinity
  }
  files.forEach(visit)
  return cycles
}

describe('the source', () => {
  it('has no import cycle wider than five files within one folder', () => {
    const files = globSync('{agents,crypto,migration,node}/**/*.{ts,tsx}', { cwd: root })
    const cycles = cyclesAmong(files.map(file => join(file)))
    const isNarrow = (cycle: string[]) =>
      cycle.length <= 5 &&
      cycle.some(one =>
        cycle.every(other => [dirname(other), dirname(dirname(other))].includes(dirname(one))),
      )
    assert.ok(files.length > 500)
    assert.deepEqual(
      cycles.filter(cycle => !isNarrow(cycle)),
      [],
    )
  })
})
