import assert from 'node:assert/strict'
import { Library } from '../../../../../node/apps/packages/directory/library.ts'
import { DirectoryNews } from '../../../../../node/apps/packages/directory/news.ts'
import { OwnSummary } from '../../../../../node/apps/packages/directory/summary.ts'
import { minute, second } from '../../../../../node/limits.ts'
import { network } from '../../../../simulation/scene.ts'

describe('news of a warehouse', () => {
  it('is paid for by its owner, and waits for the refill', async () => {
    const { world, a, b } = await network('a', 'b')
    const held = new Map()
    let onChange, announce, hear
    const own = new OwnSummary(
      {
        list: () => [],
        versions: name => [held.get(name)],
        stampOf: () => 'stamp',
        onChange: listener => (onChange = listener),
      } as any,
      { maySee: () => true, onChange() {} },
    )
    const serve = ({ core }, gossip, next) => {
      const library = new Library(core, () => true)
      new DirectoryNews({ host: core, gossip, library, own, changes: { next } } as any)
      return library
    }
    const changed = () => new Promise(resolve => (announce = resolve))
    serve(a, { listen() {}, publish: bytes => hear(bytes) }, changed)
    const library = serve(b, { listen: it => (hear = it) }, () => new Promise(() => {}))
    const packagesHeardOf = () => library.summaries()[0]?.packages
    const add = async (name: string) => {
      await world.run(second)
      held.set(name, {
        name,
        version: '1.0.0',
        filesHash: 'a'.repeat(64),
        addedBy: 'a',
        addedAt: 1,
        description: '',
      })
      onChange({ name })
      announce()
      await world.run(second)
    }
    const { credits } = b.core
    const { owner } = a.core.members.self

    await add('one')
    assert.equal(packagesHeardOf(), 1)
    const { spent, budget } = credits.statement(owner)
    assert.ok(spent.mail > 0 && spent.storage > 0)

    credits.charge(owner, { cpu: budget.capacity + 10 * budget.refillPerSecond })
    await add('two')
    assert.equal(packagesHeardOf(), 1)
    await world.run(minute)
    assert.equal(packagesHeardOf(), 2)
  })
})
