import assert from 'node:assert/strict'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Scene } from './scene.ts'

describe('the LevelDB disk', () => {
  const scene = Scene.forEachTest()

  it('refuses a folder that is in use', async () => {
    await assert.rejects(openLevelDisk(scene.folder), { code: 'conflict' })
  })

  it('says why a folder cannot be opened', async () => {
    const file = join(scene.folder, 'not-a-folder')
    await writeFile(file, '')
    await assert.rejects(openLevelDisk(file), { code: 'disk', message: /not-a-folder cannot be/ })
  })
})
