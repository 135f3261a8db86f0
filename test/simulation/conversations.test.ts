import assert from 'node:assert/strict'
import { minute, second } from '../../node/limits.ts'
import { Peer } from './scene.ts'
import { Faults } from './workload/faults.ts'
import { talkerFor } from './workload/talkers.ts'
import { erraticPace, steadyPace } from './world/pace.ts'
import { Random } from './world/random.ts'
import { World } from './world/world.ts'

const seeds = Number(process.env.SEEDS ?? 4)

/** Returns how many faults there were. */
async function play(seed: number): Promise<number> {
  const random = new Random(seed)
  const world = new World(random, ['a', 'b', 'c'], Peer)
  const peers = world.machines as Peer[]
  for (const peer of peers) peer.start()
  await world.run(50)
  const Talker = talkerFor(random)
  const everyone = peers.map(({ name }) => `talker@${name}`)
  for (const peer of peers) peer.launch(Talker, everyone, { name: 'talker' })
  await world.run(50)

  world.pace = erraticPace(random)
  const faults = new Faults(world, () => false)
  faults.begin(20 * second)
  await world.run(20 * second)
  world.pace = steadyPace()
  faults.end()
  await world.run(5 * minute)

  for (const peer of peers) {
    const counts = Array(everyone.length).fill(['1', '12', '123', '1234'])
    assert.deepEqual(peer.eventsOf(`talker@${peer.name}`), counts, `seed ${seed}`)
    assert.equal(peer.logOf(`talker@${peer.name}`), '', `seed ${seed}`)
    const left = [...peer.disk.entries.keys()].filter(key => /^(question|conversation)/.test(key))
    assert.deepEqual(left, [], `seed ${seed}`)
  }
  return faults.count
}

describe('conversations among agents that keep moving, under crashes and partitions', () => {
  it('take each step once, end, and leave nothing behind', async () => {
    let faults = 0
    for (let seed = 1; seed <= seeds; seed++) faults += await play(seed)
    assert.ok(faults >= seeds, `only ${faults} faults`)
  })
})
