import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Clerk extends RootAgent {
  start() {
    this.state = 0
  }

  onMessage(message) {
    this.reply(message, { performative: 'inform', content: ++this.state })
  }
}

class Namesake extends RootAgent {
  onMessage(message) {
    this.reply(message, { performative: 'inform', content: 'mine' })
  }
}

async function scene(begins) {
  const { world, a, b } = await network('a', 'b')
  const loads: string[] = []
  for (const peer of [a, b]) {
    const load = () => {
      loads.push(peer.name)
      return { code: world.codeFor({ Clerk }), resources: [] }
    }
    peer.buildIn([{ name: 'Clerk', begins, load }])
  }
  const ask = async (peer = b) => {
    const answers = peer.tell('Clerk@a', 'next')
    await world.until(() => answers.length > 0)
    return answers[0].content
  }
  return { world, a, b, loads, ask }
}

describe('a built-in agent', () => {
  it("writes to a member's replyTo, and not to a guest's", async () => {
    const { world, a, b } = await scene('when-sought')
    const replyTo = a.launch(Listener)
    const answersTo = async levels => {
      a.core.policy = { ...a.core.policy, access: { ...a.core.policy.access, levels } }
      const answers = b.tell('Clerk@a', 'next', { replyTo })
      await world.run(second)
      return answers.length
    }

    assert.deepEqual([await answersTo({ b: 'guest' }), await answersTo({})], [1, 0])
  })

  it('begins at its first mail, at that peer alone, and keeps its state', async () => {
    const { world, a, loads, ask } = await scene('when-sought')
    a.restart()
    await world.run(second)
    assert.deepEqual(loads, [])

    assert.deepEqual([await ask(), await ask(a)], [1, 2])
    assert.deepEqual(loads, ['a'])
    a.restart()
    assert.equal(await ask(), 3)
    await assert.rejects(a.order('Clerk@a', 'kill'), /part of its peer/)
  })

  it("leaves its name to a user's agent, until that one ends", async () => {
    const { world, a, ask } = await scene('when-sought')
    a.launch(Namesake, undefined, { name: 'Clerk' })
    await world.run(second)
    a.restart()
    assert.equal(await ask(), 'mine')
    assert.throws(() => a.core.builtIns.start('Clerk'), /An agent of yours is named Clerk@a/)

    await a.order('Clerk@a', 'kill')
    await world.run(second)
    assert.equal(await ask(), 1)
  })

  it('runs from the command that starts it to the one that ends it', async () => {
    const { world, a, ask } = await scene('on-command')
    assert.match((await ask()).reason, /There is no agent Clerk@a/)

    a.core.builtIns.start('Clerk')
    assert.equal(await ask(), 1)
    a.restart()
    a.core.builtIns.start('Clerk')
    assert.equal(await ask(), 2)

    await a.order('Clerk@a', 'kill')
    await world.run(second)
    a.restart()
    assert.match((await ask()).reason, /has ended/)
    a.core.builtIns.start('Clerk')
    assert.equal(await ask(), 1)
  })
})
