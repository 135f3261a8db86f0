import assert from 'node:assert/strict'
import { Rejection } from '../../../../crypto/rejection.ts'
import { type TestPeer, until, useScene } from '../membership/scene.ts'

describe('gossip', () => {
  const { peer, network } = useScene()
  let count = 0

  /** Publishes until the listener has heard one, since a new link takes a moment to join the mesh. */
  async function reaches(from: TestPeer, to: TestPeer) {
    const prefix = `${++count} `
    let isHeard = false
    to.mesh.notices.listen(bytes => {
      isHeard ||= Buffer.from(bytes).toString().startsWith(prefix)
      return true
    })
    await until(`${to.name} hears ${from.name}`, () => {
      from.mesh.notices.publish(Buffer.from(prefix + ++count))
      return isHeard
    })
  }

  it('goes on both ways after each link that replaces a broken one', async () => {
    const { a, b } = await network('a', 'b')
    a.onFrame = () => {
      throw new Rejection('The frame is malformed.')
    }
    for (let round = 1; round <= 3; round++) {
      b.mesh.network.send(a.key, 'calls', Buffer.from('bad'))
      await until('the link is back', () => [a, b].every(it => it.events.length === 1 + 2 * round))
      await reaches(a, b)
      await reaches(b, a)
    }
    assert.deepEqual([a.events.length, b.events.length], [7, 7])
  })

  it('crosses a relay, also after that has restarted', async () => {
    const { hub } = await network('hub')
    const a = await peer('a').start({ join: await hub.token(), listen: [] })
    const b = await peer('b').start({ join: await hub.token(), listen: [] })
    for (let round = 0; round < 2; round++) {
      await a.reaches(b)
      await reaches(a, b)
      await reaches(b, a)
      await hub.stop()
      await until('a is alone', () => a.connected().length === 0)
      await hub.start()
    }
  })
})
