// A peer that logs an error fails the simulated world, and so these tests.
import assert from 'node:assert/strict'
import { hashOf } from '../../../../crypto/hash.ts'
import { pack } from '../../../../crypto/packing.ts'
import { giveOrder } from '../../../../node/kernel/management/control.ts'
import { second } from '../../../../node/limits.ts'
import { Tourist } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'
import { Random } from '../../../simulation/world/random.ts'
import { garbled, Laden, withFieldChanged } from './decoders-scene.ts'
import { attempt, busyDay, mutated, seedsUpTo } from './traffic-scene.ts'

describe('mutated traffic, at more length', () => {
  it("harms no other peer when one peer's requests and answers are changed on their way", async () => {
    for (const seed of seedsUpTo(8)) {
      const scene = await network('a', 'b', 'm')
      const random = new Random(seed)
      const { world, a, b, m } = scene
      const [liar, honest] = seed % 2 ? [m, a] : [a, m]
      world.on('sent', frame => {
        if (frame.from === liar && random.chance(0.3)) frame.bytes = mutated(frame.bytes, random)
      })

      await busyDay(scene)

      liar.crash()
      const route = [honest.name, 'b']
      assert.deepEqual(await b.resultOf(b.launch(Tourist, { route })), route)
    }
  })

  it('is refused or run as a snapshot that its sender has signed for', async () => {
    const verdicts = new Set()
    for (const seed of seedsUpTo(40)) {
      const scene = await network('a', 'b', 'm')
      const { world, a, m } = scene
      const random = new Random(seed)
      const agent = m.launch(Laden, 'User@a')
      a.crash()
      await world.run(20)
      const forgeries = new Map()
      world.on('sent', frame => {
        const { body } = frame.content
        if (frame.kind === 'endTransfer') verdicts.add(body.verdict.kind)
        if (frame.from !== m || !['requestToSend', 'data'].includes(frame.kind)) return
        const honest = (m.core.transfers as any).data.get(body.id)
        const bytes = forgeries.get(body.id) ?? withFieldChanged(honest, random)
        forgeries.set(body.id, bytes)
        const offer = { dataHash: hashOf(bytes), dataBytes: bytes.length }
        Object.assign(body, frame.kind === 'data' ? { bytes } : offer)
        frame.bytes = pack(frame.content)
      })

      await attempt(world, giveOrder(m.core, agent, { kind: 'move', peer: 'b' }))
      a.start()
      await world.run(3 * second)
      await attempt(world, giveOrder(m.core, agent, { kind: 'move', peer: 'a' }))
      await attempt(world, giveOrder(m.core, agent, { kind: 'kill' }))
    }
    assert.deepEqual([...verdicts].sort(), ['failed', 'resumed'])
  })

  it('is refused or run as a checkpoint that a host has sent home', async () => {
    const { world, a } = await network('a', 'm')
    const agent = a.launch(Laden, 'User@m')
    await a.order(agent, 'move', { peer: 'm' })
    await world.run(second)
    const { checkpoints } = a.core
    const label = { ...checkpoints.list(agent)[0], cause: 'periodic' } as const
    const { launch, snapshot } = checkpoints.open(agent, 1)
    const random = new Random(1)

    for (const _ of seedsUpTo(60)) {
      const copy = pack({ launch, snapshot: withFieldChanged(pack(snapshot), random) })
      const bytes = random.chance(0.2) ? garbled(copy, random) : copy
      const report = { kind: 'checkpoint', label, part: 0, parts: 1, bytes } as const
      const receive = async () => checkpoints.receive(agent, report, a.core.positions.get(agent))
      await attempt(world, receive())
      await attempt(world, a.core.recovery.recover(agent, checkpoints.list(agent).at(-1).id))
    }

    await a.recover(agent, 0)
    assert.deepEqual(world.hostsOf(agent), ['a'])
  })
})
