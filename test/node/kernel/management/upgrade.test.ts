import assert from 'node:assert/strict'
import { z } from 'zod'
import { converse, initiator, offer, RootAgent } from '../../../../agents/index.ts'
import { chunkBytes } from '../../../../crypto/bundle.ts'
import { renew } from '../../../../node/kernel/management/renewal.ts'
import { defineMethod } from '../../../../node/kernel/turns/services.ts'
import { day, hour, second } from '../../../../node/limits.ts'
import { Listener, numbers, Sprinter } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'
import { Tally, TallyTwo, versionOf } from './upgrade-cast.ts'

async function tallyAtB() {
  const scene = await network('a', 'b')
  const agent = scene.a.launch(Tally)
  await scene.a.order(agent, 'move', { peer: 'b' })
  await scene.world.run(second)
  return { ...scene, agent }
}

describe('an upgrade', () => {
  it('keeps the inbox and timers of a suspended agent, and migrates its state', async () => {
    const { world, a, b, agent } = await tallyAtB()
    a.tell(agent, 2)
    await world.run(second)
    await a.order(agent, 'suspend')
    a.tell(agent, 3)
    await world.run(second)
    const upgraded = await a.upgrade(agent, TallyTwo)
    assert.deepEqual(upgraded, { agent, version: 2, fromVersion: 1, outcome: 'migrated' })
    await world.run(second)
    assert.deepEqual(b.stateOf(agent), { total: 2, upgrades: [1] })
    await a.order(agent, 'resume')
    await world.run(hour)
    assert.deepEqual(a.eventsOf(agent), [{ total: 5 }])
    assert.equal(b.copyOf(agent).version, 2)
    assert.match(a.logOf(agent), /Upgraded from version 1 to 2/)
    for (const peer of [a, b])
      assert.deepEqual(
        peer.core.audit.list().map(({ kind, agent }) => [kind, agent]),
        [['upgrade', agent]],
      )
  })

  it('catches an agent that never rests, with code of many chunks, and loses no mail', async () => {
    const { world, a, b } = await network('a', 'b', 'c')
    const agent = a.launch(Sprinter)
    for (const number of numbers(4)) {
      b.tell(agent, number)
      const bytes = Buffer.concat(
        numbers(number === 2 ? 14 : 1).map(n => Buffer.alloc(chunkBytes, n)),
      )
      const resources = [{ path: 'atlas', bytes }]
      assert.equal(
        (await a.upgrade(agent, versionOf(Sprinter, number), { resources })).version,
        number,
      )
      const { hop } = a.core.positions.get(agent)
      await world.until(() => a.core.positions.get(agent).hop > hop + 3)
    }
    await a.order(agent, 'suspend')
    await world.run(5 * second)
    assert.deepEqual(a.eventsOf(agent), numbers(4))
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
  })

  it('has a rule for each way in which the version may stand', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Tally)
    await world.run(100)
    const outcomeOf = async code => (await a.upgrade(agent, code)).outcome
    assert.equal(await outcomeOf(Tally), 'unchanged')
    await assert.rejects(outcomeOf(versionOf(TallyTwo, 1)), /Write `static version = 2`/)
    assert.equal(await outcomeOf(TallyTwo), 'migrated')
    assert.equal(await outcomeOf(TallyTwo), 'unchanged')
    assert.equal(await outcomeOf(versionOf(TallyTwo, 2)), 'replaced')
    assert.equal(await outcomeOf(versionOf(TallyTwo, 3, null)), 'replaced')
    await assert.rejects(outcomeOf(Tally), /has version 3, and the file has 1/)
    for (const version of ['4', 4.5, -1])
      await assert.rejects(outcomeOf(versionOf(TallyTwo, version)), /whole number/)
    assert.deepEqual(a.stateOf(agent), { total: 0, upgrades: [1] })
  })

  it('leaves the old code running if `static upgrade` fails', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Tally)
    await world.run(100)
    const failures = [
      [saved => assert.fail(`No room for ${++saved.count}`), /keeps its old code.*No room for 1/],
      [() => ({ total: () => 1 }), /state\.total is a function/],
      [() => {}, /returned nothing/],
    ] as const
    for (const [upgrade, reason] of failures)
      await assert.rejects(a.upgrade(agent, versionOf(TallyTwo, 2, upgrade)), reason)
    a.tell(agent, 4)
    await world.run(hour)
    assert.deepEqual(a.eventsOf(agent), [{ count: 4 }])
  })

  it('names all that is waited for and gone, and carries it on if it is there', async () => {
    const haggle = initiator<any>({
      start(talk) {
        talk.send({ performative: 'propose' })
        talk.enter('waiting')
      },
      states: { waiting: { timeoutMs: hour } },
    })
    class Busy extends RootAgent {
      static conversations: object = { haggle }
      async start(to) {
        this.after(hour, 'ring')
        this.ask(to, 1, 'heard', { timeoutMs: hour })
        await (this.use('slow' as any) as any).work('done')
        converse(this as any, haggle, { to, onEnd: 'haggled' } as any)
        offer(this as any, 'sums', 'add')
        this.go('b', 'arrive', { timeoutMs: day })
      }
      add() {}
      ring() {}
      heard() {}
      done() {}
      arrive() {}
      haggled() {}
    }
    const { world, a, b } = await network('a', 'b')
    const run = () => new Promise(() => {})
    a.provide('slow', {
      work: defineMethod({ kind: 'job', level: 'guest', args: z.tuple([]), run }),
    })
    b.crash()
    await world.run(100)
    const agent = a.launch(Busy, a.launch(Listener))
    await world.run(100)
    const refusalOf = code => a.upgrade(agent, code).then(assert.fail, error => error.message)
    const all = await refusalOf(Listener)
    for (const gap of [
      '"ring" of a pending timer',
      '"heard" of a pending ask',
      '"done" of a pending job',
      '"arrive" of a pending move',
      '"add" of a pending offer',
      'initiator "haggle"',
    ])
      assert.ok(all.includes(gap), all)
    class Restated extends Busy {
      static conversations = { haggle: initiator<any>({ start() {}, states: { other: {} } }) }
    }
    assert.match(await refusalOf(Restated), /the state "waiting"/)
    class Endless extends Busy {
      haggled = undefined
    }
    assert.match(await refusalOf(Endless), /the method "haggled"/)
    class Mended extends Busy {
      ring = () => this.emit('ring')
      heard = () => this.emit('heard')
      done = () => this.emit('done')
      arrive = () => this.emit('arrive')
      haggled = () => this.emit('haggled')
    }
    await a.upgrade(agent, Mended)
    b.start()
    await world.run(hour + second)
    assert.deepEqual(a.eventsOf(agent).sort(), ['arrive', 'done', 'haggled', 'heard', 'ring'])
  })

  it('lets mended code retry what was set aside, even a failed start', async () => {
    class Broken extends RootAgent {
      start() {
        throw new Error('A typo')
      }
    }
    const { world, a } = await network('a')
    const agent = a.launch(Broken)
    await world.run(100)
    assert.equal((await a.upgrade(agent, TallyTwo)).outcome, 'replaced')
    assert.equal((await a.order(agent, 'retry')).events, 1)
    assert.deepEqual(a.stateOf(agent), { total: 0, upgrades: [] })
    assert.equal(a.core.dock.get(agent).failure, undefined)
  })

  it('runs `static upgrade` once, whenever a crash or a lost answer comes', async () => {
    for (let steps = 0, isOver = false; !isOver; steps++) {
      for (const victim of ['a', 'b']) {
        const { world, a, b, agent } = await tallyAtB()
        const over = () => {
          isOver = true
        }
        const crashAt = world.steps + steps
        a.startUpgrade(agent, TallyTwo).then(over, () => {})
        await world.until(() => world.steps >= crashAt || isOver)
        const wasOver = isOver
        world.machine(victim).restart()
        await world.run(5 * second)
        isOver = wasOver
        await a.upgrade(agent, TallyTwo)
        await world.run(5 * second)
        assert.deepEqual(b.stateOf(agent), { total: 0, upgrades: [1] })
        b.crash()
        await a.recover(agent)
        assert.equal(a.copyOf(agent).version, 2)
      }
    }
  })

  it('can be undone, even after a later patch and a renewal, and then be made again', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tally, undefined, { lifetimeMs: 2 * hour })
    await a.order(agent, 'move', { peer: 'b' })
    a.tell(agent, 7)
    await world.run(second)
    const { bundle } = b.copyOf(agent)
    const forgetAll = () => ({ total: 0 })
    await a.upgrade(agent, versionOf(TallyTwo, 2, forgetAll))
    await a.upgrade(agent, versionOf(TallyTwo, 2, forgetAll))
    await world.awaiting(renew(a.core, agent, { lifetimeMs: 9 * day }))
    await world.run(2 * day)

    const [before] = a.core.checkpoints.list(agent)
    assert.equal(before.beforeUpgrade, true)
    await a.recover(agent, before.id)
    await world.run(second)
    assert.deepEqual([b.copyOf(agent).bundle, b.stateOf(agent)], [bundle, { count: 7 }])
    await world.run(2 * day)
    assert.equal((await a.upgrade(agent, TallyTwo)).outcome, 'migrated')
    assert.deepEqual(b.stateOf(agent), { total: 7, upgrades: [1] })
    await a.order(agent, 'move', { peer: 'a' })
    assert.deepEqual(a.core.dock.trails.verify(agent), [])
    for (const { core } of [a, b])
      assert.ok(core.audit.list().every(({ kind }) => kind === 'upgrade'))
  })

  it('recovers on the new code, and lets the old bundle go at the upgrade after', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tally, undefined, { resources: [{ path: 'map', bytes: Buffer.of(7) }] })
    await a.order(agent, 'move', { peer: 'b' })
    const { bundle } = b.copyOf(agent)
    await a.upgrade(agent, TallyTwo)
    await a.upgrade(agent, versionOf(TallyTwo, 3))
    assert.equal(a.core.checkpoints.list(agent).length, 2)
    assert.deepEqual(
      [a, b].map(peer => peer.core.bundles.isHeld(bundle)),
      [false, false],
    )
    b.crash()
    await world.run(100)
    await a.recover(agent)
    assert.deepEqual(a.stateOf(agent), { total: 0, upgrades: [1, 2] })
    await world.run(day + hour)
    const { bundles } = a.core
    assert.equal(bundles.get(bundle), undefined)
    const [map] = bundles.manifest(a.copyOf(agent).bundle).resources
    assert.deepEqual([...bundles.read(map.file)], [7])
  })

  it('follows a host that is restored from before it, and says so', async () => {
    const { world, a, b, agent } = await tallyAtB()
    const backup = b.backUp()
    await a.upgrade(agent, TallyTwo)
    b.replaceDisk(backup)
    b.start()
    await world.run(hour + second)
    assert.deepEqual(a.eventsOf(agent), [{ count: 0 }])
    assert.match(a.core.audit.list().at(-1).reason, /older than its upgrade/)
    assert.equal((await a.upgrade(agent, TallyTwo)).outcome, 'migrated')
    await a.order(agent, 'move', { peer: 'a' })
  })

  it('gives a home that is restored from before it the code again, for good', async () => {
    const { world, a, b, agent } = await tallyAtB()
    const backup = a.backUp()
    await a.upgrade(agent, TallyTwo)
    a.replaceDisk(backup)
    a.start()
    await world.run(hour + second)
    assert.equal(a.core.checkpoints.hasCode(agent), false)
    assert.equal((await a.upgrade(agent, TallyTwo)).outcome, 'unchanged')
    b.crash()
    await world.run(day + hour)
    await a.recover(agent)
    assert.deepEqual(a.stateOf(agent), { total: 0, upgrades: [1] })
  })

  it('is for one agent and its later children, who are renewed each on its own code', async () => {
    class Parent extends RootAgent {
      onMessage() {
        this.emit(this.spawn('Child', undefined, { at: 'b' }))
      }
    }
    const { world, a, b } = await network('a', 'b')
    const parent = a.launch(Parent, undefined, { exports: { Child: Tally } })
    a.tell(parent, 'spawn')
    await world.run(second)
    const next = versionOf(Parent, 7)
    await a.upgrade(parent, next, { exports: { Child: TallyTwo } })
    a.tell(parent, 'spawn')
    await world.run(second)
    const [elder, younger] = a.eventsOf(parent)
    assert.deepEqual(b.stateOf(elder), { count: 0 })
    assert.deepEqual(b.stateOf(younger), { total: 0, upgrades: [] })
    const { renewed, missed } = await world.awaiting(renew(a.core, parent, { maxHops: 9 }))
    assert.deepEqual([renewed.length, missed], [3, []])
    await assert.rejects(a.upgrade(elder, Listener), /has version 1, and the file has 0/)
    assert.equal((await a.upgrade(elder, next)).version, 2)
    await a.order(elder, 'move', { peer: 'a' })
    assert.deepEqual([a.stateOf(elder), a.copyOf(elder).maxHops], [{ total: 0, upgrades: [1] }, 9])
  })

  it('joins a repeat of itself, and tells other code at the same time to try again', async () => {
    const { world, a } = await network('a')
    const agent = a.launch(Tally)
    await world.run(second)
    const codes = [TallyTwo, TallyTwo, versionOf(TallyTwo, 3), versionOf(TallyTwo, 4)]
    const tries = codes.map(code =>
      a.startUpgrade(agent, code).then(
        ({ outcome }) => outcome,
        ({ code }) => code,
      ),
    )
    assert.deepEqual(await world.awaiting(Promise.all(tries)), [
      'migrated',
      'migrated',
      'timeout',
      'timeout',
    ])
    assert.deepEqual(a.stateOf(agent), { total: 0, upgrades: [1] })
  })

  it('says when the agent is out of reach or has ended', async () => {
    const { world, a, b, agent } = await tallyAtB()
    b.crash()
    await world.run(100)
    await assert.rejects(a.upgrade(agent, TallyTwo), { code: 'unreachable' })
    b.start()
    await world.run(second)
    await a.order(agent, 'kill')
    await assert.rejects(a.upgrade(agent, TallyTwo), /has ended/)
    await assert.rejects(a.upgrade('Nobody9@a', TallyTwo), { code: 'not-found' })
  })
})
