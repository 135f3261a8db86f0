import assert from 'node:assert/strict'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { launchBuiltIn } from '../../../../node/kernel/management/launch.ts'
import { clearRoute } from '../../../../node/kernel/management/vouching.ts'
import { idOf } from '../../../../node/kernel/persistence/resident.ts'
import { union } from '../../../../node/kernel/persistence/visited.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { trustIn } from '../../../../node/kernel/security/trust.ts'
import { agentLimits, minute, second } from '../../../../node/limits.ts'
import { Tourist } from '../../../simulation/cast.ts'
import { Random } from '../../../simulation/world/random.ts'
import { keepOut } from '../../apps/fleet/scene.ts'
import { audited, mixedNetwork } from './trust-scene.ts'

/** What a changed host would do to its record of an agent. */
const rewrite = (host, agent: string, fields: object) =>
  host.core.residents.save({ ...host.copyOf(agent), ...fields })

describe('trust follows the route', () => {
  it("refuses an owner's service to an agent that is back from a member, and says why", async () => {
    const { a, tour, have } = await mixedNetwork()
    assert.equal(await have(await tour([]), 'vault', 'empty'), 'owner')
    const agent = await tour(['b', 'a'])

    const refusal = await have(agent, 'vault', 'empty')

    assert.match(
      refusal,
      /only a member at a, because its route includes b\..*`are trust Puppet2@a`/,
    )
    assert.deepEqual(audited(a, 'refusal'), [refusal])
    assert.deepEqual((await a.order(agent, 'inspect', { evenIfFrozen: false })).inspection.trust, {
      level: 'member',
      loweredBy: 'b',
      route: [{ peer: 'b', level: 'member' }],
    })
  })

  it('keeps a changed host in the route of the agent, its mail and its checkpoint', async () => {
    const { a, g, tour, have, levelOf } = await mixedNetwork()
    const [reader, agent, lost] = [await tour([]), await tour(['b', 'g']), await tour(['b', 'g'])]
    for (const name of [agent, lost]) rewrite(g, name, { visited: [] })

    await have(agent, 'write', reader, 1)
    await tour(['a'], agent)
    await have(lost, 'save')
    g.crash()
    await a.recover(lost)

    assert.deepEqual(a.eventsOf(reader), [{ content: 1, level: 'guest', loweredBy: 'g' }])
    assert.deepEqual([await levelOf(agent), await levelOf(lost)], ['guest', 'guest'])
    assert.equal(await levelOf(reader), 'owner', 'reading adds nothing')
  })

  it("gives mail that travels in an inbox or a backlog its reader's route", async () => {
    const { world, a, g, tour } = await mixedNetwork()
    const agent = await tour(['g'])
    await a.order(agent, 'suspend')
    const planted = { performative: 'inform', content: '1', receivers: [agent], visited: [] }
    const message = { ...planted, sender: 'User@a', owner: a.member.owner }
    const id = idOf(g.copyOf(agent))
    g.core.inboxes.push(id, message)
    g.core.backlog.urgent.push(id, { kind: 'message', message })

    await a.order(agent, 'move', { peer: 'a' })
    a.tell(agent, 2, { performative: 'inform' })
    await a.order(agent, 'resume')
    await world.run(second)

    assert.deepEqual(
      a.eventsOf(agent).map(({ level }) => level),
      ['guest', 'guest', 'owner'],
    )
  })

  it('lets the owner clear the route at home only, and records that', async () => {
    const { a, g, tour, have, levelOf } = await mixedNetwork()
    const agent = await tour(['g'])
    const child = await tour(['a'], await have(agent, 'breed'))
    assert.throws(() => clearRoute(g.core, agent), /Only its home/)
    assert.throws(() => clearRoute(a.core, agent), /are move Puppet1@a a/)
    await tour(['a'], agent)

    assert.deepEqual(clearRoute(a.core, agent), ['g'])

    assert.deepEqual([await levelOf(agent), await levelOf(child)], ['owner', 'guest'])
    assert.deepEqual(audited(a, 'membership'), ['Its owner cleared its route, which included g.'])
    assert.equal(await levelOf(await tour(['b', 'a'], agent)), 'member')
  })

  it('holds a grant only if each peer of the route has it, the present one aside', async () => {
    const { a, c, granted, tour, have } = await mixedNetwork()
    const drill = async route => have(await tour(route), 'vault', 'drill')
    assert.match(await drill(['b']), /may not drill at b: its owner has no grant\. Ask\./)

    granted.add(a.member.owner)
    assert.equal(await drill(['b', 'a', 'b']), 'done')
    assert.match(await drill(['c', 'b']), /its route includes c, with no such grant.*are trust/)
    granted.add(c.member.owner)
    assert.equal(await drill(['c', 'b']), 'done')
  })

  it('takes an agent that hopped under an earlier release to have been at a member with no grants', async () => {
    const { a, granted, tour, have, levelOf } = await mixedNetwork()
    granted.add(a.member.owner)
    const [stayed, hopped] = [await tour([]), await tour(['b', 'a'])]
    for (const name of [stayed, hopped]) rewrite(a, name, { visited: undefined })
    const child = await have(hopped, 'breed')

    assert.deepEqual(
      [await levelOf(stayed), await levelOf(hopped), await levelOf(child)],
      ['owner', 'member', 'member'],
    )
    assert.match(await have(await tour(['b'], hopped), 'vault', 'drill'), /an earlier release/)
  })

  it('takes a former member, an unknown peer and a full set for a guest', async () => {
    const { world, a, b, c, tour, have } = await mixedNetwork()
    const agent = await tour(['b', 'a'])
    keepOut(world, b)

    assert.match(await have(agent, 'vault', 'empty'), /a guest at a.* the former member b\./)
    const many = Array.from({ length: 1000 }, (_, at) => `key ${at}`)
    assert.equal(trustIn(a.core, a.member.owner, many.slice(0, 1)).loweredBy, 'an unknown peer')
    const full = union(union(many, [c.key]), [b.key])
    assert.equal(full.length, agentLimits.visitedPeers + 1)
    assert.equal(trustIn(a.core, a.member.owner, full.slice(-1)).level, 'guest')
  })

  it('decides who may arrive, though an agent may always come home', async () => {
    const { a, c } = await mixedNetwork()
    for (const peer of [a, c])
      peer.core.policy = policySchema.parse({ access: { arrive: 'member' } })
    const tour = route => a.resultOf(a.launch(Tourist, { route }))

    assert.deepEqual(await tour(['b', 'c', 'g', 'a']), ['b', 'c', 'g', 'a'])
    assert.match((await tour(['g', 'c']))[1], /its route includes g\./)
    assert.match((await tour(['g', 'b', 'c']))[2], /its route includes g\./)
    assert.equal(audited(c, 'refusal').length, 2)
  })

  it("records a built-in agent's refusal of a message whose route has lowered its level", async () => {
    class Doorman extends RootAgent {
      onMessage(message) {
        this.reply(message, { performative: 'refuse' })
      }
    }
    const { world, a, tour, have } = await mixedNetwork()
    launchBuiltIn(a.core, 'Doorman', { code: world.codeFor({ Doorman }), resources: [] })

    for (const route of [[], ['b']]) await have(await tour(route), 'write', 'Doorman@a', 1)

    assert.equal(audited(a, 'refusal').length, 1)
    assert.match(audited(a, 'refusal')[0], /Doorman@a refused a message: .* includes b\./)
  })

  it('lists guests last among the peers, and marks them', async () => {
    class Lister extends RootAgent {
      start() {
        this.finish(this.peers().map(({ name, guest }) => (guest ? `${name}?` : name)))
      }
    }
    const { a, b } = await mixedNetwork()
    b.member.level = 'guest'

    assert.deepEqual(await a.resultOf(a.launch(Lister)), ['a', 'c', 'b?', 'g?', 'h?'])
  })

  for (const seed of [1, 2, 3, 4]) {
    it(`gives the least trusted host's level along any route (seed ${seed})`, async () => {
      const random = new Random(seed)
      const { world, a, tour, have, levelOf } = await mixedNetwork()
      const levelAt = (here: string, hosts: string[]): string => {
        const others = ['a', ...hosts].filter(host => host !== here)
        if (others.some(host => 'gh'.includes(host))) return 'guest'
        return others.length > 0 ? 'member' : 'owner'
      }
      /** Each agent's hosts, the present one last, and those at its last checkpoint. */
      const agents: { name: string; hosts: string[]; saved: string[] }[] = []
      const add = (name, hosts) => agents.push({ name, hosts, saved: hosts })

      for (let step = 0; step < 40; step++) {
        if (step % 10 === 0) add(await tour([]), ['a'])
        const agent = random.pick(agents)
        const { name, hosts } = agent
        const deed = random.pick([
          'travel',
          'travel',
          'breed',
          'write',
          'save',
          'recover',
          'restart',
        ])
        if (deed === 'travel') {
          const peer = random.pick(['a', 'a', 'b', 'b', 'c', 'g', 'h'])
          await have(name, 'travel', peer)
          agent.hosts = [...hosts, peer]
        } else if (deed === 'breed') add(await have(name, 'breed'), hosts)
        else if (deed === 'write') {
          const reader = random.pick(agents)
          await have(name, 'write', reader.name, step)
          const heard = a.eventsOf(reader.name).find(({ content }) => content === step)
          assert.equal(heard?.level, levelAt(reader.hosts.at(-1), hosts), `step ${step}: mail`)
        } else if (deed === 'save') {
          await have(name, 'save')
          agent.saved = hosts
        } else if (deed === 'recover') {
          const copy = a.core.checkpoints
            .list(name)
            .findLast(({ cause }) => ['launch', 'requested'].includes(cause))
          await a.recover(name, copy.id)
          await world.run(second)
          agent.hosts = [...agent.saved, 'a']
        } else {
          world.machine(hosts.at(-1)).restart()
          await world.run(minute)
        }
        const wanted = levelAt(agent.hosts.at(-1), agent.hosts)
        assert.equal(await levelOf(name), wanted, `step ${step}: ${deed} after ${agent.hosts}`)
      }
    })
  }
})
