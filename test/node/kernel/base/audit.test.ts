import assert from 'node:assert/strict'
import { pack, unpackTrusted } from '../../../../crypto/packing.ts'
import { auditLimits, second } from '../../../../node/limits.ts'
import { Listener, numbers } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

describe('the audit', () => {
  it('keeps an entry across a restart, though the step that made it was taken back', async () => {
    const { world, a } = await network('a')
    const incident = { kind: 'refusal', peer: 'b', agent: 'X1@b', reason: 'No.' } as const
    const at = a.now()

    assert.throws(() =>
      a.core.store.atomically(() => {
        a.core.audit.record(incident)
        throw new Error('Taken back')
      }),
    )
    await world.run(second)
    a.restart()

    assert.deepEqual(a.core.audit.list(), [{ at, ...incident }])
  })

  it('only counts the rest of a flood, and hides no other peer or kind behind it', async () => {
    const { world, a } = await network('a')
    const record = (kind, peer) => a.core.audit.record({ kind, peer, reason: 'x'.repeat(9999) })

    for (const _ of numbers(auditLimits.perBurst + 30)) record('refusal', 'b')
    await world.run(1)
    record('tampering', 'b')
    await world.run(1)
    record('refusal', 'c')
    await world.run(auditLimits.burstMs)
    record('refusal', 'b')
    await world.run(1)

    const rest = a.core.audit.list().slice(auditLimits.perBurst)
    assert.deepEqual(
      rest.map(({ kind, peer, skipped }) => [kind, peer, skipped]),
      [
        ['tampering', 'b', undefined],
        ['refusal', 'c', undefined],
        ['refusal', 'b', 30],
      ],
    )
    assert.equal(rest[0].reason.length, auditLimits.reasonChars)
  })
})

describe('what was changed on disk', () => {
  const flip = bytes => {
    bytes[bytes.length - 1] ^= 1
  }

  async function restartWith(table, change) {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Listener)
    await a.order(agent, 'move', { peer: 'b' })
    await world.run(second)
    b.crash()
    for (const [key, bytes] of b.disk.entries) {
      if (!key.startsWith(`${table}/`)) continue
      const record = unpackTrusted(bytes)
      change(record)
      b.disk.entries.set(key, pack(record))
    }
    b.start()
    return { world, a, b, agent }
  }

  const bundleChanges = [
    ['code', 'chunk', flip],
    ['manifest', 'bundle', ({ bytes }) => flip(bytes)],
    ['signature', 'bundle', ({ signature }) => flip(signature)],
  ] as const
  for (const [what, table, change] of bundleChanges) {
    it(`is not loaded, and is recorded: a bundle's ${what}`, async () => {
      const { world, b, agent } = await restartWith(table, change)

      assert.throws(() => b.core.bundles.code(b.copyOf(agent).bundle), /no longer what its owner/)

      await world.run(1)
      assert.equal(b.core.audit.list()[0].kind, 'tampering')
    })
  }

  const agentChanges = [
    ['launch', 'launch', ({ bytes }) => flip(bytes), /launch was changed after it was signed/],
    ['class', 'resident', it => Object.assign(it, { exportName: 'Other' }), /The class or/],
    ['sealing key', 'resident', it => Object.assign(it, { sealingKey: 'k' }), /not the one/],
  ] as const
  for (const [what, table, change, reason] of agentChanges) {
    it(`does not run, and is recorded: an agent's ${what}`, async () => {
      const { world, a, b, agent } = await restartWith(table, change)

      a.tell(agent, 'hello')
      await world.run(second)

      assert.deepEqual(b.stateOf(agent), { heard: [] })
      assert.match(a.core.dock.get(agent).failure, reason)
      assert.match(b.core.audit.list()[0].reason, reason)
    })
  }
})
