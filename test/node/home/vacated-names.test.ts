import assert from 'node:assert/strict'
import { dropLevelOfName } from '../../../node/home/vacated-names.ts'

describe("the level of a former member's name", () => {
  async function levelsAfter(levels: Record<string, string>, owners: string[]) {
    const edit = async (...changes) => {
      for (const [[, , who], level] of changes) {
        if (level === undefined) delete levels[who]
        else levels[who] = level
      }
    }
    const config: any = { current: { access: { levels } }, edit }
    const members: any = { all: () => owners.map(owner => ({ owner })) }
    await dropLevelOfName(config, members, { name: 'lab-2', owner: 'key' })
    return levels
  }

  it('goes with it', async () => {
    const levels = { 'Lab-2': 'member', 'lab-3': 'guest' }
    assert.deepEqual(await levelsAfter(levels, ['another']), { 'lab-3': 'guest' })
  })

  it("never raises its owner's other peers by going", async () => {
    assert.deepEqual(await levelsAfter({ 'lab-2': 'guest' }, ['key']), { key: 'guest' })
    assert.deepEqual(await levelsAfter({ 'lab-2': 'member', key: 'owner' }, ['key']), {
      key: 'member',
    })
    assert.deepEqual(await levelsAfter({ 'lab-2': 'member', key: 'guest' }, ['key']), {
      key: 'guest',
    })
  })
})
