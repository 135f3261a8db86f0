import assert from 'node:assert/strict'
import { isRemovedName } from '../removed-apps.ts'
import { Fixture } from './fixture.ts'
import { publicNames } from './public-names.ts'

describe('the exports, commands, flags, operations, routes, settings and agents', () => {
  for (const { release, names } of Fixture.all()) {
    it(`of ${release} are all still there`, async () => {
      const present = new Set(await publicNames())
      assert.ok(names.includes('command are run --wait'))
      assert.deepEqual(
        names.filter(name => !present.has(name) && !isRemovedName(name)),
        [],
      )
    })
  }
})
