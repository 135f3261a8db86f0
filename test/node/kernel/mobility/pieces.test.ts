import assert from 'node:assert/strict'
import { chunkBytes } from '../../../../crypto/bundle.ts'
import { minute } from '../../../../node/limits.ts'
import { numbers, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

const fileOf = (fills: number[]) => ({
  path: 'atlas',
  bytes: Buffer.concat(fills.map(fill => Buffer.alloc(chunkBytes, fill))),
})

class Porter extends Tourist {
  start(args) {
    super.start(args)
    this.state.luggage = 'x'.repeat(24 * chunkBytes)
  }
}

describe('a large agent', () => {
  const launches = {
    resource: a => a.launch(Tourist, { route: ['b'] }, { resources: [fileOf(numbers(24))] }),
    data: a => a.launch(Porter, { route: ['b'] }),
  }
  for (const [kind, launchAt] of Object.entries(launches)) {
    for (const [side, victim] of Object.entries({ sender: 'a', receiver: 'b' })) {
      it(`goes on from where its ${kind} broke off, after a restart of the ${side}`, async () => {
        const { world, a } = await network('a', 'b')
        const agent = launchAt(a)
        await world.untilSent(kind, 21)
        const before = world.sent(kind).length

        world.machine(victim).restart()

        assert.deepEqual(await a.resultOf(agent), ['b'])
        // Of 25 pieces at least 21 were sent, and no more than 8 were on their way.
        assert.ok(world.sent(kind).length - before <= 12)
        assert.equal(new Set(world.sent('requestToSend').map(frame => frame.label)).size, 1)
      })
    }
  }

  it('brings only the chunks that the receiver lacks', async () => {
    const { world, a } = await network('a', 'b')
    const chunksPulledFor = async fills => {
      const before = world.sent('resource').length
      await a.resultOf(a.launch(Tourist, { route: ['b'] }, { resources: [fileOf(fills)] }))
      return world.sent('resource').length - before
    }

    assert.equal(await chunksPulledFor([1, 2, 3]), 4)
    assert.equal(await chunksPulledFor([1, 2, 3]), 0)
    assert.equal(await chunksPulledFor([1, 9, 3]), 1)
  })

  describe('that comes back', () => {
    class Diarist extends Tourist {
      start(args) {
        this.state.pages = Array.from({ length: 40_000 }, (_, page) => `page ${page * 7919}`)
        this.state.todo = args.route
        this.onward()
      }

      arrive() {
        this.state.pages.splice(20_000, 0, `at ${this.here.name}`)
        if (this.state.todo.length > 0) this.onward()
        else this.finish(this.state.pages.length)
      }
    }
    const bytesOf = frames =>
      frames.reduce((sum, { content }) => sum + content.body.bytes.length, 0)

    it('brings only the pieces that have changed', async () => {
      const { world, a, b } = await network('a', 'b')
      const agent = a.launch(Diarist, { route: ['b', 'a'] })

      assert.equal(await a.resultOf(agent), 40_002)
      const [out, back] = [a, b].map(from =>
        bytesOf(world.sent('data').filter(it => it.from === from)),
      )
      assert.ok(back < out / 3, `${out} bytes went out, and ${back} came back`)
    })

    it('arrives whole, at whichever step the peer that had it forgets it', async () => {
      for (let steps = 0; steps < 16; steps += 3) {
        const { world, a, b } = await network('a', 'b')
        const agent = a.launch(Diarist, { route: ['b', 'a'] })
        await world.until(() => b.copyOf(agent)?.transfer !== undefined)
        const crashAt = world.steps + steps
        await world.until(() => world.steps >= crashAt)

        a.restart()

        assert.equal(await a.resultOf(agent), 40_002)
      }
    })
  })

  it('leaves no pieces at the receiver once its sender has given up', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Porter, { route: ['b'] })
    await world.untilSent('data', 9)
    world.network.cut(a, b)
    assert.match((await a.resultOf(agent))[0], /b did not answer/)
    assert.notDeepEqual(b.disk.keysIn('incoming-piece'), [])

    world.network.heal()
    await world.run(minute)

    assert.deepEqual(b.disk.keysIn('incoming-piece'), [])
  })
})
