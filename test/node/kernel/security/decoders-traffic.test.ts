// A peer that logs an error fails the simulated world, and so these tests.
import assert from 'node:assert/strict'
import { network } from '../../../simulation/scene.ts'
import { Random } from '../../../simulation/world/random.ts'
import { busyDay, mutated, seedsUpTo } from './traffic-scene.ts'

describe('mutated traffic', () => {
  it('is refused or served as a request to each call and port, and the peers go on', async () => {
    const scene = await network('a', 'b', 'm')
    const { world, a } = scene
    await busyDay(scene)
    const samples = new Map()
    for (const frame of world.frames) {
      samples.set(frame.kind, [...(samples.get(frame.kind) ?? []), frame])
    }
    const ports = ['requestToSend', 'beginTransfer', 'transferResource', 'transferData']
    const all = [...(a.core.calls as any).served.keys(), ...ports, 'endTransfer', 'settled']
    assert.deepEqual(
      all.filter(kind => !samples.has(kind)),
      [],
    )

    const random = new Random(1)
    for (const frames of samples.values()) {
      for (const _ of seedsUpTo(40)) {
        const { from, to, channel, bytes } = random.pick<any>(frames)
        to.listener.frame(from.key, channel, mutated(bytes, random))
        await world.run(5)
      }
    }

    const errors = world.sent('error').map(frame => frame.content)
    assert.ok(errors.length > 100 && errors.every(({ code }) => code !== 'internal'))
  })
})
