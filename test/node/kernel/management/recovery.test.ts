import assert from 'node:assert/strict'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

class Saver extends Listener {
  onMessage(message) {
    super.onMessage(message)
    if (message.content === 'save') this.checkpoint()
    if (message.content === 'spawn') this.spawn('default', undefined, { at: 'a' })
  }
}

/** An agent of a that has heard some messages at b. */
async function awayAtB(...messages) {
  const scene = await network('a', 'b', 'c')
  const { world, a } = scene
  const agent = a.launch(Saver)
  await a.order(agent, 'move', { peer: 'b' })
  for (const content of messages) {
    a.tell(agent, content)
    await world.run(second)
  }
  return { ...scene, agent }
}

describe('recovering an agent', () => {
  it('is refused while the agent is within reach, or has ended', async () => {
    const { a, agent } = await awayAtB()
    await assert.rejects(a.recover(agent), /is not lost: b has it/)

    await a.order(agent, 'kill')

    await assert.rejects(a.recover(agent), /has ended/)
  })

  it('starts it from its launch if there is no later copy', async () => {
    const { world, a, b, agent } = await awayAtB('lost')
    b.crash()

    const { checkpoint } = await a.recover(agent)
    a.tell(agent, 'after')
    await world.run(second)

    assert.equal(checkpoint.cause, 'launch')
    assert.deepEqual(a.stateOf(agent).heard, ['after'])
  })

  it('starts a child at once, without waiting for the lost peer that it was spawned for', async () => {
    class Parent extends Listener {
      start() {
        this.finish(this.spawn('Listener', undefined, { at: 'b' }))
      }
    }
    const { world, a, b } = await network('a', 'b')
    const child = await a.resultOf(a.launch(Parent, undefined, { exports: { Listener } }))
    await world.run(second)
    b.crash()

    await a.recover(child)
    a.tell(child, 'after')
    await world.run(second)

    assert.deepEqual(a.stateOf(child).heard, ['after'])
  })

  it('starts it from its newest checkpoint', async () => {
    const { a, b, agent } = await awayAtB('kept', 'save', 'lost')
    b.crash()

    await a.recover(agent)

    assert.deepEqual(a.stateOf(agent).heard, ['kept', 'save'])
  })

  it('prefers a newer copy that is in doubt to a checkpoint', async () => {
    const { world, a, b, c, agent } = await awayAtB('save', 'kept')
    giveOrder(b.core, agent, { kind: 'move', peer: 'c' }).catch(() => {})
    await world.untilSent('data')
    c.crash()
    await world.run(second)

    const { checkpoint } = await a.recover(agent)

    assert.equal(checkpoint, undefined)
    assert.deepEqual(world.hostsOf(agent), ['b'])
    assert.deepEqual(b.stateOf(agent).heard, ['save', 'kept'])
  })

  it('ends the old copy as soon as it meets any peer that knows of the new one', async () => {
    const { world, a, b, c, agent } = await awayAtB('save')
    world.network.isolate(b)
    await world.run(minute)
    await a.recover(agent)
    await world.run(second)
    assert.deepEqual(world.hostsOf(agent), ['a', 'b'])

    world.network.mend(b, c)
    await world.run(second)

    assert.deepEqual(world.hostsOf(agent), ['a'])
  })

  it('rolls a live agent back to a chosen checkpoint', async () => {
    const { world, a, agent } = await awayAtB('save', 'undone', 'save')
    const [, first] = a.core.checkpoints.list(agent)

    await a.recover(agent, first.id)
    await world.run(second)

    assert.deepEqual(world.hostsOf(agent), ['a'])
    assert.deepEqual(a.stateOf(agent).heard, ['save'])
  })

  it('gives it the mail that was waiting for the lost peer', async () => {
    const { world, a, b, c, agent } = await awayAtB('save')
    b.crash()
    c.tell(agent, 'waiting')
    await world.run(minute)

    await a.recover(agent)
    await world.run(second)

    assert.deepEqual(a.stateOf(agent).heard, ['save', 'waiting'])
  })

  it('starts a child that was lost on its way home, before its host could report it', async () => {
    const { world, a, b, agent } = await awayAtB()
    const child = 'Saver1.1@a'
    world.on('sent', frame => {
      if (frame.kind === 'requestToSend') frame.bytes = Buffer.of()
    })
    a.tell(agent, 'spawn')
    await world.until(() => a.core.checkpoints.list(child).length > 0)
    b.crash()

    await a.recover(child)
    await world.run(second)

    assert.deepEqual(a.stateOf(child), { heard: [] })
  })

  it('is refused, until the file is run again, by a home that has lost the code', async () => {
    const { world, a, b } = await network('a', 'b')
    const backup = a.backUp()
    const agent = a.launch(Saver)
    await a.order(agent, 'move', { peer: 'b' })
    a.replaceDisk(backup)
    a.start()
    b.tell(agent, 'save')
    await world.run(minute)
    b.crash()
    await assert.rejects(a.recover(agent), /no longer has the code/)

    a.launch(Saver)
    await a.recover(agent)

    assert.deepEqual(a.stateOf(agent).heard, ['save'])
  })
})
