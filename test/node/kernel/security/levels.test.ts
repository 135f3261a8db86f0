import assert from 'node:assert/strict'
import { z } from 'zod'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { warehouseService } from '../../../../node/apps/packages/warehouse/service.ts'
import { launchBuiltIn } from '../../../../node/kernel/management/launch.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { minute, second } from '../../../../node/limits.ts'
import { Listener, Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

function allow(peer, access) {
  peer.core.policy = policySchema.parse({ access })
}

const refusals = peer => peer.core.audit.list().filter(entry => entry.kind === 'refusal')

/** Follows a route, makes one call of a service at its end, and finishes with the answer. */
class Caller extends RootAgent<any> {
  start(errand) {
    this.state = errand
    return this.onward()
  }

  async onward() {
    const { route, call } = this.state
    if (route.length > 0) return this.go(route.shift(), 'onward')
    const [service, method, ...args] = call
    const answer = this.use(service as any)[method](...args)
    this.finish(await answer.catch(error => error.message))
  }
}

function provideVault(peer) {
  const method = level => ({ kind: 'read', level, args: z.tuple([]), run: (_, as) => as.level })
  peer.provide('vault', { look: method('guest'), read: method('member'), empty: method('owner') })
}

const callAt = (home, route, ...call) => home.resultOf(home.launch(Caller, { route, call }))

describe('who may arrive', () => {
  it('is anyone by default, and otherwise whoever has the level that the host asks', async () => {
    const { a, b, guest } = await network('a', 'b', 'guest')
    guest.member.level = 'guest'
    const visit = home => home.resultOf(home.launch(Tourist, { route: ['b'] }))
    assert.deepEqual(await visit(guest), ['b'])

    allow(b, { arrive: 'member' })

    assert.deepEqual(await visit(a), ['b'])
    assert.match((await visit(guest))[0], /b admits agents from the level member up.* a guest/)
    assert.deepEqual(
      refusals(b).map(({ peer, agent }) => [peer, agent]),
      [['guest', 'Tourist2@guest']],
    )
  })

  it("still includes the host's own agents when it admits no one else", async () => {
    const { a, b } = await network('a', 'b')
    allow(b, { arrive: 'owner' })

    assert.deepEqual(await b.resultOf(b.launch(Tourist, { route: ['a', 'b'] })), ['a', 'b'])
    assert.match((await a.resultOf(a.launch(Tourist, { route: ['b'] })))[0], /b refused/)
  })
})

describe("an agent's level", () => {
  it('is never raised by the peer that passed it on', async () => {
    const { a, b, guest } = await network('a', 'b', 'guest')
    guest.member.level = 'guest'
    provideVault(b)
    allow(b, { levels: { [a.member.owner]: 'owner' } })

    assert.equal(await callAt(guest, ['a', 'b'], 'vault', 'look'), 'guest')
    assert.equal(await callAt(a, ['b'], 'vault', 'look'), 'owner')
    assert.equal(await callAt(b, ['a', 'b'], 'vault', 'look'), 'owner')
  })

  it("is never owner for a built-in agent's child that has been away", async () => {
    class Librarian extends RootAgent {
      start() {
        for (const route of [[], ['b', 'a']])
          this.spawn('Caller', { route, call: ['vault', 'look'] })
        this.spawn('Parent', {}, { at: 'b' })
      }
    }
    class Parent extends RootAgent {
      start() {
        this.go('a', 'breed')
      }

      breed() {
        this.spawn('Caller', { route: [], call: ['vault', 'look'] })
      }
    }
    const { world, a } = await network('a', 'b')
    provideVault(a)

    const code = world.codeFor({ Librarian, Parent, Caller })
    launchBuiltIn(a.core, 'Librarian', { code, resources: [] })
    await world.run(second)

    assert.equal(await a.resultOf('Caller1.1@a'), 'owner')
    assert.equal(await a.resultOf('Caller1.2@a'), 'member')
    assert.equal(await a.resultOf('Caller1.3.1@a'), 'member')
  })

  it("follows the host's choice by name, which never reaches owner", async () => {
    const { a, b } = await network('a', 'b')
    provideVault(b)

    allow(b, { levels: { A: 'guest' } })
    assert.equal(await callAt(a, ['b'], 'vault', 'look'), 'guest')
    allow(b, { levels: { a: 'owner' } })
    assert.equal(await callAt(a, ['b'], 'vault', 'look'), 'member')
  })

  it('decides which services it may use, and a refusal is recorded', async () => {
    const { a, b, guest } = await network('a', 'b', 'guest')
    guest.member.level = 'guest'
    provideVault(b)

    assert.equal(await callAt(a, ['b'], 'vault', 'read'), 'member')
    assert.match(await callAt(guest, ['b'], 'vault', 'read'), /needs the level member/)
    assert.match(refusals(b)[0].reason, /Caller1@guest is a guest at b/)
  })

  it("reaches a service that the host opens, but an owner's method only by its own name", async () => {
    const { b, guest } = await network('b', 'guest')
    guest.member.level = 'guest'
    provideVault(b)

    allow(b, { services: { vault: 'guest' } })
    assert.equal(await callAt(guest, ['b'], 'vault', 'read'), 'guest')
    assert.match(await callAt(guest, ['b'], 'vault', 'empty'), /needs the level owner/)
    allow(b, { services: { 'vault.empty': 'guest' } })
    assert.equal(await callAt(guest, ['b'], 'vault', 'empty'), 'guest')
  })

  it("lets no member's agent remove or fetch packages", async () => {
    const { a, b } = await network('a', 'b')
    const removed = []
    const warehouse: any = { remove: name => removed.push(name) }
    b.provide('warehouse', warehouseService({ warehouse } as any))

    assert.match(await callAt(a, ['b'], 'warehouse', 'remove', 'theirs'), /needs the level owner/)
    assert.match(await callAt(a, ['b'], 'warehouse', 'fetch', 'onward', 'x'), /the level owner/)
    await callAt(b, [], 'warehouse', 'remove', 'mine')

    assert.deepEqual(removed, ['mine'])
  })
})

describe('the stamp on a message', () => {
  class Doorman extends RootAgent {
    onMessage({ sender, owner, level }) {
      this.emit({ sender, owner, level })
    }
  }

  class Impostor extends RootAgent<any> {
    start(plan) {
      this.state = plan
      this.go(plan.at, 'knock')
    }

    knock() {
      this.send(this.state.to, { performative: 'request', content: 1 })
    }
  }

  it("is the host's, whatever comes out of the sender's sandbox", async () => {
    const { world, a, b } = await network('a', 'b')
    const to = b.launch(Doorman)
    const forged = { sender: 'User@b', owner: b.member.owner, level: 'owner' }
    world.on('turnEnds', (_machine, _turn, outcome: any) => {
      for (const { draft } of outcome.effects) Object.assign(draft ?? {}, forged)
    })

    const impostors = ['b', 'a'].map(at => a.launch(Impostor, { at, to }))
    await world.run(second)

    assert.deepEqual(
      b.eventsOf(to).sort((one, other) => one.sender.localeCompare(other.sender)),
      impostors.map(sender => ({ sender, owner: a.member.owner, level: 'member' })),
    )
  })
})

describe('who may control an agent', () => {
  async function visitorAtB() {
    const scene = await network('a', 'b', 'c')
    const agent = scene.a.launch(Listener)
    await scene.a.order(agent, 'move', { peer: 'b' })
    return { ...scene, agent }
  }

  it('is its owner and its host, while another member can only ask where it is', async () => {
    const { a, b, c, agent } = await visitorAtB()

    for (const kind of ['suspend', 'resume', 'kill', 'retry', 'discard', 'move', 'inspect']) {
      const order = c.order(agent, kind as any, { peer: 'c', evenIfFrozen: true })
      await assert.rejects(order, { code: 'forbidden' }, kind)
    }

    assert.equal(refusals(b).filter(entry => entry.peer === 'c').length, 7)
    assert.equal((await c.order(agent, 'where', { evenIfFrozen: false })).position.peer, b.key)
    await a.order(agent, 'suspend')
    await b.order(agent, 'kill')
    await assert.rejects(a.resultOf(agent), /was killed/)
  })

  it("includes the level that the host names, though not for the host's own agents", async () => {
    const { b, c, agent } = await visitorAtB()
    allow(b, { control: 'member' })

    await c.order(agent, 'suspend')

    assert.ok(b.copyOf(agent).suspended)
    await assert.rejects(c.order(b.launch(Listener), 'suspend'), { code: 'forbidden' })
  })

  it("includes a peer with the owner's mandate, which is of no use to any other", async () => {
    const { world, a, b, c, agent } = await visitorAtB()
    const own = a.launch(Listener)
    c.core.authority.adopt(a.core.owner)
    b.core.authority.mandateFor = name => c.core.authority.mandateFor(name)
    await world.run(second)

    await c.order(agent, 'suspend')

    assert.ok(b.copyOf(agent).suspended)
    await assert.rejects(b.order(own, 'suspend'), { code: 'forbidden' })
  })
})

describe('the agents of an owner who has left', () => {
  class Ticker extends RootAgent {
    start() {
      this.go('b', 'work')
    }

    async work() {
      await this.use('oven' as any).bake('tick')
      this.tick()
    }

    tick() {
      this.after(second, 'tick')
    }
  }

  it('take no turn and start no job, even after a restart, and the host can remove them', async () => {
    const { world, a, b } = await network('a', 'b')
    let jobs = 0
    const run = () => new Promise(() => jobs++)
    b.provide('oven', { bake: { kind: 'job', level: 'guest', args: z.tuple([]), run } })
    const agent = a.launch(Ticker)
    await world.run(2.5 * second)
    const { turns } = b.copyOf(agent).counts

    a.crash()
    const exclude = () =>
      Object.assign(b.core.members, {
        all: () => [b.member],
        get: key => (key === b.key ? b.member : undefined),
      })
    exclude()
    world.on('booted', exclude)
    await world.run(minute)
    b.restart()
    await world.run(minute)

    assert.deepEqual([b.copyOf(agent).counts.turns, jobs], [turns, 1])
    await b.order(agent, 'kill')
    assert.equal(b.copyOf(agent), undefined)
  })
})
