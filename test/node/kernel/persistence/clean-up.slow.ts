import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { day, hour } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'

class Errand extends RootAgent<{ to: string }> {
  start(to) {
    this.state = { to }
    this.go('b', 'report')
  }

  report() {
    this.send(this.state.to, { performative: 'inform' })
    this.emit('reported')
    this.log('Done')
    this.finish()
  }
}

class Sink extends RootAgent {
  onMessage() {}
}

describe('a busy peer', () => {
  it('stops growing once its oldest records have begun to expire', async () => {
    const { world, a, b } = await network('a', 'b')
    const sink = b.launch(Sink, undefined, { name: 'sink' })
    const sizesAfter = async days => {
      for (let left = 2 * days; left > 0; left--) {
        const resources = [{ path: 'date', bytes: Buffer.from(String(a.now()).repeat(100)) }]
        const errand = a.launch(Errand, sink, { resources })
        await world.run(day / 2)
        a.core.dock.ended.noteRead(errand)
      }
      await world.run(hour)
      return [a.disk.sizeBytes, b.disk.sizeBytes]
    }

    const early = await sizesAfter(7)
    // A home keeps a result that has been read for 7 days, and then its pointer for 30.
    const full = await sizesAfter(32)
    const later = await sizesAfter(12)

    for (const at of [0, 1]) {
      assert.ok(full[at] > 1.2 * early[at], `${early} and then ${full}`)
      assert.ok(later[at] < 1.03 * full[at], `${full} and then ${later}`)
    }
  })
})
