import assert from 'node:assert/strict'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { create } from 'tar'
import { apps } from '../../node/apps/index.ts'
import { restoreBackup, verifyBackup } from '../../node/home/backup.ts'
import { homeAt } from '../../node/home/layout.ts'
import { useLab } from '../end-to-end/scene.ts'
import { Fixture } from './fixture.ts'

const parts = ['config.jsonc', 'knowledge', 'deliverables', 'peer.key', 'owner.key', 'warehouse']

for (const fixture of Fixture.all()) {
  describe(`a home of ${fixture.release}, packed as that release packed its backups`, () => {
    const lab = useLab()

    it('is verified and restored', async () => {
      fixture.unpackHomes(lab.folder)
      const [cwd, file] = [lab.path('b'), lab.path('b.are')]
      writeFileSync(join(cwd, 'are-backup.json'), '{"format":1}\n')
      const held = parts.filter(part => existsSync(join(cwd, part)))
      await create({ file, cwd, gzip: true }, [...held, 'store', 'are-backup.json'])
      assert.equal((await verifyBackup(file, apps)).name, 'b')
      assert.deepEqual(await restoreBackup(file, homeAt(lab.path('new')), apps), [])
      for (const part of [...held, 'store']) assert.ok(existsSync(lab.path(`new/${part}`)), part)
    })
  })
}
