import assert from 'node:assert/strict'
import { z } from 'zod'
import * as agents from '../../../../agents/apps/packages/built-in/index.ts'
import { defineMethod } from '../../../../node/kernel/turns/services.ts'
import { network, type Peer } from '../../../simulation/scene.ts'

/** A service whose methods give what these functions do. */
const serviceOf = (methods: Record<string, (...args: any[]) => unknown>) =>
  Object.fromEntries(
    Object.entries(methods).map(([name, run]) => [
      name,
      defineMethod({
        kind: 'read',
        level: 'guest',
        args: z.array(z.unknown()) as any,
        run: (args: any) => run(...args),
      }),
    ]),
  )

/** The real agents on simulated machines, each with one package that fits. */
async function firstSearch(size: number) {
  const names = Array.from({ length: size }, (_, at) => `p${at}`)
  const { world } = await network(...names)
  world.setMaxListeners(0)
  const load = () => ({ code: world.codeFor(agents), resources: [] })
  for (const peer of world.machines as Peer[]) {
    const warehouse = {
      count: () => 1,
      indexState: () => ({ isWorking: false, unindexed: [], count: 0 }),
      search: () => [{ name: `parser-${peer.name}` }],
    }
    const directory = {
      distrusted: () => undefined,
      summaries: () => [],
      changes: (digest: string) => ({ digest }),
      screen: (found: object) => ({ ...found, withheld: [] }),
    }
    peer.provide('warehouse', serviceOf(warehouse))
    peer.provide('directory', serviceOf(directory))
    peer.buildIn(['CLAgent', 'DLAgent'].map(name => ({ name, begins: 'with-peer', load })))
  }
  await world.run(100)
  world.frames.length = 0
  let turns = 0
  world.on('turnBegins', () => turns++)
  const news = (world.machine('p0') as Peer).tell('DLAgent@p0', { words: 'parser' })
  await world.until(() => news.at(-1)?.content.kind === 'done')
  const found = news.flatMap(({ content }) => content.matches ?? []).map(({ name }) => name)
  assert.deepEqual(found.sort(), names.map(name => `parser-${name}`).sort())
  const links = new Set(world.frames.map(({ from, to }) => `${[from.name, to.name].sort()}`))
  return { turns, frames: world.frames.length, links: links.size }
}

describe('the first search over many peers', () => {
  it('costs each of 50 peers about as many turns, frames and links as each of 10', async () => {
    const [few, many] = [await firstSearch(10), await firstSearch(50)]
    for (const count of ['turns', 'frames', 'links'] as const)
      assert.ok(
        many[count] / 50 <= (1.3 * few[count]) / 10,
        `${count}: ${few[count]}, ${many[count]}`,
      )
    assert.ok(many.links <= 2 * 50)
  })
})
