import assert from 'node:assert/strict'
import { guestsLeftOut } from '../../../../node/apps/fleet/targets.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { minute } from '../../../../node/limits.ts'
import { network } from '../../../simulation/scene.ts'
import { keepOut, orderFor, Sentry } from './scene.ts'

async function withGuests() {
  const scene = await network('a', 'b', 'g', 'h')
  const { world, a, g, h } = scene
  for (const guest of [g, h]) guest.member.level = 'guest'
  const order = orderFor(world, Sentry, { token: 'secret' })
  const peersOf = (group: string) =>
    a.fleet.groups
      .membersOf(group)
      .map(({ peer }) => peer)
      .sort()
  return { ...scene, order, peersOf }
}

describe('"all", with guests in the network', () => {
  it('sends nothing of a group or a schedule to a guest, and names those left out', async () => {
    const { world, a, g, h, order, peersOf } = await withGuests()

    a.fleet.groups.run('standing', order, 'all')
    a.fleet.schedules.set(order, { cron: '* * * * *', tz: 'UTC', at: 'all', group: 'timed' })
    await world.run(2 * minute)

    assert.deepEqual(
      [peersOf('standing'), peersOf('timed')],
      [
        ['a', 'b'],
        ['a', 'b'],
      ],
    )
    assert.deepEqual([g.core.activity.hops.in, h.core.activity.hops.in], [0, 0])
    assert.deepEqual(guestsLeftOut(a.core, 'all'), ['g', 'h'])
  })

  for (const [at, peers, leftOut] of [
    ['all+guests', ['a', 'b', 'g', 'h'], undefined],
    [['all', 'G', 'b'], ['a', 'b', 'g'], ['h']],
  ] as any) {
    it(`takes in the guests that are asked for with ${at}`, async () => {
      const { a, order, peersOf } = await withGuests()

      a.fleet.groups.run('standing', order, at)
      a.fleet.schedules.trigger(
        a.fleet.schedules.set(order, { cron: '0 0 * * *', tz: 'UTC', at, group: 'timed' }),
      )

      assert.deepEqual([peersOf('standing'), peersOf('timed')], [peers, peers])
      assert.deepEqual(guestsLeftOut(a.core, at), leftOut)
    })
  }

  it('gives a guest who joins later only the groups for guests, until it is raised', async () => {
    const { world, a, h, order, peersOf } = await withGuests()
    const letIn = keepOut(world, h)
    a.fleet.groups.run('closed', order, 'all')
    a.fleet.groups.run('open', order, 'all+guests')

    letIn()
    a.core.membersChanged()
    await world.run(minute)
    assert.deepEqual(
      [peersOf('closed'), peersOf('open')],
      [
        ['a', 'b'],
        ['a', 'b', 'g', 'h'],
      ],
    )

    a.core.policy = policySchema.parse({ access: { levels: { h: 'member' } } })
    a.core.membersChanged()
    await world.run(minute)
    assert.deepEqual(peersOf('closed'), ['a', 'b', 'h'])
  })
})
