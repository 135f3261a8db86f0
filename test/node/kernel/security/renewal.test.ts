import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { signedLaunch } from '../../../../crypto/launch.ts'
import { launchBuiltIn } from '../../../../node/kernel/management/launch.ts'
import { renew } from '../../../../node/kernel/management/renewal.ts'
import { agentLimits, hour, minute, second } from '../../../../node/limits.ts'
import { Listener, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** Goes to `b`, and there spawns a tourist for a route. */
class Parent extends RootAgent<string[]> {
  start(route) {
    this.state = route
    this.go('b', 'settle')
  }

  settle() {
    this.spawn('Tourist', { route: this.state })
    this.spawn('Listener', {})
  }
}

class Shuttle extends RootAgent {
  start() {
    this.onward()
  }

  onward() {
    this.go(this.here.name === 'a' ? 'b' : 'a', 'onward')
  }
}

async function family(terms, route = []) {
  const scene = await network('a', 'b', 'c')
  const parent = scene.a.launch(Parent, route, { exports: { Tourist, Listener }, ...terms })
  await scene.world.run(second)
  return { ...scene, parent, tourist: 'Tourist1.1@a', child: 'Listener1.2@a' }
}

const renewAt = (home, agent, terms) => home.world.awaiting(renew(home.core, agent, terms))

describe("a launch's limits", () => {
  it('leave a child only the hops that its parent had not made', async () => {
    const { a, tourist } = await family({ maxHops: 3 }, ['c', 'a', 'b'])

    assert.deepEqual(await a.resultOf(tourist), [
      'c',
      'a',
      'It has made all its 3 hops. `are renew` allows more.',
    ])
  })

  it('do not keep a person from moving an agent that is out of hops', async () => {
    const { world, b, child } = await family({ maxHops: 1 })

    await b.order(child, 'move', { peer: 'c' })

    assert.deepEqual(world.hostsOf(child), ['c'])
  })

  it('end a child when its parent expires', async () => {
    const { a, parent, child } = await family({ lifetimeMs: minute })

    await assert.rejects(a.resultOf(parent), /expired/)
    await assert.rejects(a.resultOf(child, second), /expired/)
  })

  it('cannot be outlived by spawning in onEnd', async () => {
    class Phoenix extends RootAgent {
      onEnd() {
        this.spawn('default', {})
      }
    }
    const { world, a } = await network('a')
    const agent = a.launch(Phoenix, {}, { lifetimeMs: second })

    await assert.rejects(a.resultOf(agent), /expired/)
    await world.run(second)

    assert.equal(a.core.positions.get('Phoenix1.1@a'), undefined)
    assert.match(a.logOf(agent), /has expired, so it cannot spawn/)
  })
})

describe('a renewal', () => {
  it('reaches the whole living family, wherever it is', async () => {
    const { world, a, parent, child } = await family({ lifetimeMs: minute })
    await a.order(child, 'move', { peer: 'c' })

    const { renewed, missed } = await renewAt(a, child, { lifetimeMs: hour })
    await world.run(59 * minute)

    assert.deepEqual([renewed.toSorted(), missed], [[child, parent], []])
    assert.deepEqual([world.hostsOf(parent), world.hostsOf(child)], [['b'], ['c']])
    await assert.rejects(a.resultOf(child), /expired/)
  })

  it('gives each limit its default again when it names none', async () => {
    const { a, b, parent } = await family({ lifetimeMs: minute, maxHops: 5 })
    const now = a.now()

    await renewAt(a, parent, {})

    const { expiresAt, maxHops } = b.copyOf(parent)
    assert.deepEqual([expiresAt, maxHops], [now + agentLimits.lifetimeMs, 5 + agentLimits.hops])
  })

  it('lets a retry take up the move that the hop limit stopped', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Shuttle, {}, { maxHops: 2 } as any)
    await world.run(second)
    assert.match(a.core.dock.get(agent).failure, /all its 2 hops/)

    await renewAt(a, agent, { maxHops: 5 })
    await a.order(agent, 'retry')
    await world.run(second)

    assert.equal(b.copyOf(agent).hop, 5)
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
  })

  it('names the agent that it missed, which has it all the same once recovered', async () => {
    const { world, a, b, parent } = await family({ lifetimeMs: minute })
    b.crash()

    const { missed } = await renewAt(a, parent, { lifetimeMs: hour })
    await world.run(2 * minute)
    await a.recover(parent, 0)
    await world.run(10 * minute)

    assert.match(missed.find(({ agent }) => agent === parent).reason, /b, which is not connected/)
    assert.deepEqual(world.hostsOf(parent), ['a'])
  })

  it('builds on the one before, though a child brings an older launch home later', async () => {
    class Breeder extends RootAgent {
      onMessage() {
        this.spawn('Listener', {})
      }
    }
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Breeder, {}, { name: 'mother', exports: { Listener } })
    await a.order(agent, 'move', { peer: 'b' })
    world.network.isolate(b)
    await world.run(minute)
    b.tell(agent, {})
    await renewAt(a, agent, { maxHops: 7 })
    world.network.heal()
    await world.run(minute)

    const { renewed, maxHops } = await renewAt(a, agent, { lifetimeMs: hour })

    assert.deepEqual([renewed.length, maxHops], [2, 7])
  })

  it('is not undone by an older launch, nor granted by anyone but the owner', async () => {
    const { a, b, parent } = await family({ maxHops: 5 })
    const first = a.core.checkpoints.launchOf(parent)
    await renewAt(a, parent, { maxHops: 9 })
    const terms = { ...signedLaunch.read(first), maxHops: 99, signedAt: a.now() + 1 }

    await b.order(parent, 'renew', { launch: first })
    const launch = signedLaunch.sign(b.core.owner, terms)
    await assert.rejects(b.order(parent, 'renew', { launch }), /not signed .* by its owner/)

    assert.equal(b.copyOf(parent).maxHops, 9)
  })

  it('gives no expiry to a built-in agent, even through its child', async () => {
    class Librarian extends RootAgent {
      start() {
        this.spawn('Listener', {})
      }
    }
    const { world, a } = await network('a')
    launchBuiltIn(a.core, 'Librarian', {
      code: world.codeFor({ Librarian, Listener }),
      resources: [],
    })
    await world.run(second)

    await assert.rejects(renewAt(a, 'Listener1.1@a', { lifetimeMs: 1 }), /nothing to renew/)
    assert.equal(a.copyOf('Librarian@a').expiresAt, undefined)
  })
})
