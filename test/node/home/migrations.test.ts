import assert from 'node:assert/strict'
import { homeAt } from '../../../node/home/layout.ts'
import { migrate } from '../../../node/home/migrations.ts'
import { Scene } from '../platform/store/scene.ts'

describe('migrations', () => {
  const scene = Scene.forEachTest()

  it('run in order, and each until it has once finished', async () => {
    const ran: string[] = []
    const steps = ['one', 'two', 'three'].map(name => ({
      name,
      run() {
        if (ran.push(name) === 2) throw new Error('crash')
      },
    }))
    const start = () => scene.reopen().then(() => migrate(scene.store, homeAt(scene.folder), steps))
    await assert.rejects(start(), /crash/)
    await start()
    await start()
    assert.deepEqual(ran, ['one', 'two', 'two', 'three'])
  })
})
