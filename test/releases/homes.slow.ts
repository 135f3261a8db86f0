import assert from 'node:assert/strict'
import { unpackTrusted } from '../../crypto/packing.ts'
import { storeFormat } from '../../node/home/open-store.ts'
import { hour } from '../../node/limits.ts'
import { openLevelDisk } from '../../node/platform/store/level-disk.ts'
import { connected, onLoopback, PeerProcess } from '../end-to-end/processes.ts'
import { useLab } from '../end-to-end/scene.ts'
import { isRemovedStory } from '../removed-apps.ts'
import { Fixture, peerNames } from './fixture.ts'
import { stories } from './stories/index.ts'
import type { Stage } from './story.ts'

/** Runs a command with its clock set to that time, so that nothing in a fixture ever expires. */
function clockAt(time: number): string[] {
  const shift = `const { now } = Date; Date.now = () => now() + ${time - Date.now()}`
  return ['env', `NODE_OPTIONS=--import=data:text/javascript,${encodeURIComponent(shift)}`]
}

for (const fixture of Fixture.all()) {
  describe(`the homes that ${fixture.release} wrote`, () => {
    const { writtenAt, stories: notes } = fixture.contents
    const lab = useLab()
    let stage: Stage

    before(async () => {
      fixture.unpackHomes(lab.folder)
      const prefix = clockAt(Date.parse(writtenAt) + hour)
      const [a, b, c] = peerNames.map(name => new PeerProcess(name, lab.path(name), prefix))
      lab.peers.push(a, b, c)
      await a.up(...onLoopback)
      const flags = [...onLoopback, '--bootstrap', a.ready.addresses[0]]
      await Promise.all([b.up(...flags), c.up(...flags)])
      await connected([a, b, c])
      stage = { lab, a, b, c }
    })

    for (const name of Object.keys(notes).filter(name => !isRemovedStory(name)))
      it(`carry on ${name}`, () => stories[name].carryOn(stage, notes[name]))

    it('have the present format from then on, so that an older release keeps out', async () => {
      await stage.a.kill()
      const disk = await openLevelDisk(stage.a.client.home.store)
      assert.equal(unpackTrusted(disk.get('format/store')), storeFormat)
      await disk.close()
    })
  })
}
