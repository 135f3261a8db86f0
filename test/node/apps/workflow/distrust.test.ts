import assert from 'node:assert/strict'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { example, useTeams } from './team.ts'

describe('an actor whose route is no longer trusted', () => {
  const team = useTeams(/its route includes eve/)

  it('ends, and another takes the work to the next person', async () => {
    const { world, tom, eve, jon } = await team('tom', 'eve', 'jon')
    jon.leave()
    const roles = { writer: ['eve', 'jon'], reviewer: ['tom'] }
    await tom.start(example('write-and-review'), roles)
    const visitors = new Set<string>()
    world.on('turnEnds', (machine, { input }, outcome) => {
      if (machine === jon.peer && outcome.ok && input.name.startsWith('Actor'))
        visitors.add(input.name)
    })
    world.on('booted', ({ core }) => {
      core.policy = policySchema.parse({ access: { levels: { eve: 'guest' } } })
    })

    await jon.comeBack()
    await world.run(10 * 60_000)

    const [first, second, ...others] = visitors
    assert.equal(await tom.peer.resultOf(first), 'distrusted')
    assert.deepEqual([world.hostsOf(second).length, others], [1, []])
    assert.deepEqual(await jon.ready(), await eve.ready())
    assert.equal((await jon.ready()).length, 1)
  })
})
