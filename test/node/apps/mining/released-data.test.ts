import assert from 'node:assert/strict'
import { History } from '../../../../node/apps/mining/history.ts'
import { homeAt } from '../../../../node/home/layout.ts'
import { migrate } from '../../../../node/home/migrations.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Store } from '../../../../node/platform/store/store.ts'
import { Table } from '../../../../node/platform/store/table.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { Fixture } from '../../../releases/fixture.ts'

describe('what mining stored in 0.2.0', () => {
  const lab = useLab()

  it('keeps its history and verdicts, and loses only the declarations that the index now has', async () => {
    const fixture = new Fixture('0.2.0')
    fixture.unpackHomes(lab.folder)
    const home = homeAt(lab.path('a'))
    const store = new Store(await openLevelDisk(home.store), systemClock, assert.ifError)
    const declared = async () => {
      const hashes: string[] = []
      for await (const [hash] of new Table(store, 'mining-declarations').entries())
        hashes.push(hash)
      return hashes
    }
    try {
      assert.notDeepEqual(await declared(), [])
      await migrate(store, home)
      assert.deepEqual(await declared(), [])

      const { id, expression } = fixture.contents.stories['a mined program that was accepted']
      const history = new History({ store } as any)
      const text = 'make text loud'
      const examples = history.acceptedExamples(text)!
      assert.deepEqual(examples, [{ args: ['a'], result: 'A' }])
      const { known } = history.recall({ text, examples } as any)
      assert.deepEqual(
        known.map(solution => solution.expression),
        [expression],
      )
      assert.equal(history.entries.nextId(), id + 1)
    } finally {
      await store.close()
    }
  })
})
