import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { PartialFile } from '../../../../../node/apps/host/copy/partial-file.ts'
import { PartialFiles } from '../../../../../node/apps/host/files/partials.ts'
import { SharedFolders } from '../../../../../node/apps/host/files/shared-folders.ts'
import { Retention } from '../../../../../node/kernel/base/retention.ts'
import { day } from '../../../../../node/limits.ts'
import { startNetwork } from '../../../../../node/testing/index.ts'
import { Scene } from '../abilities/scene.ts'

describe('partial files', () => {
  it('are removed a week after a crash or an abandoned copy, unless they are in use', async () => {
    const scene = new Scene()
    const network = await startNetwork(['a'])
    const { a } = network.peers
    const { signal } = scene.cancel
    let partials: PartialFiles
    const start = () => {
      const { core } = a.machine
      const retention = (...args) => new Retention(core, ...args)
      partials = new PartialFiles({ tasks: core.tasks, retention })
      const folders = new SharedFolders(scene.folders.sharing, partials)
      return (path, work) =>
        folders.change(['out', path, scene.caller], { verb: 'writes', signal }, work)
    }
    const left = () => fs.readdirSync(scene.path('in')).sort()
    const freed = Promise.withResolvers()
    const stall = async (change, id) => {
      const begun = Promise.withResolvers()
      async function* data() {
        begun.resolve()
        yield await freed.promise
      }
      const writing = change(`in/${id}`, (to, names) => to.write(names, data(), { id, signal }))
      await begun.promise
      return { writing }
    }
    try {
      let change = start()
      for (const name of ['abandoned', 'copied']) {
        await change(`in/${name}`, async (to, names) => {
          const file = await PartialFile.open(await to.entry(names), 0, 0o600, to.partials)
          if (name === 'copied') await file.finish(signal)
          await file.close({ discards: false })
        })
      }
      await change('in/whole', (to, names) => to.write(names, '', { id: '1', signal }))
      const crashed = await stall(change, 'crashed')
      assert.equal(partials.left.keys().length, 2)
      await network.advance(1000)
      await a.restart()
      change = start()
      const slow = await stall(change, 'slow')
      await network.advance(6 * day)
      assert.equal(partials.left.keys().length, 3)
      await network.advance(2 * day)
      while (left().length > 3) await setTimeout(5)
      assert.deepEqual(left(), ['.are-partial-slow', 'copied', 'whole'])
      freed.resolve(Buffer.from('late'))
      await Promise.all([slow.writing, assert.rejects(crashed.writing)])
    } finally {
      await scene.close()
    }
  })
})
