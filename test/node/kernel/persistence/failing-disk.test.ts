import assert from 'node:assert/strict'
import { minute, second } from '../../../../node/limits.ts'
import { Listener, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

describe('a peer whose disk fails', () => {
  function mend(peer) {
    peer.disk.fault = undefined
    peer.restart()
  }

  it('confirms no mail, which therefore arrives once the disk is mended', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = b.launch(Listener)
    a.tell(agent, 1)
    await world.run(second)
    b.disk.fault = 'No space left on device'
    world.frames.length = 0

    a.tell(agent, 2)
    await world.run(minute)
    assert.ok(world.frames.every(({ from }) => from !== b))
    await assert.rejects(b.core.store.durable(), /No space left on device.*accepts no more work/)

    mend(b)
    await world.run(minute)
    assert.deepEqual(b.eventsOf(agent), [1, 2])
  })

  it('gives no verdict on an agent that it could not store', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tourist, { route: ['b'] })
    await world.untilSent('data')
    b.disk.fault = 'Input/output error'

    await world.run(minute)
    assert.deepEqual(world.sent('endTransfer'), [])

    mend(b)
    assert.deepEqual(await a.resultOf(agent), ['b'])
  })
})
