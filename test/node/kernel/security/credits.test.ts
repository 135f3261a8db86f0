import assert from 'node:assert/strict'
import { z } from 'zod'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { policySchema } from '../../../../node/kernel/security/policy.ts'
import { agentLimits, MiB, minute, second } from '../../../../node/limits.ts'
import { Listener, numbers, Tourist, Writer } from '../../../simulation/cast.ts'
import { network } from '../../../simulation/scene.ts'

/** Does what each message says, and emits the reason if the host refuses. */
class Spender extends RootAgent<any> {
  start() {
    this.state = { turns: 0 }
  }

  async onMessage({ performative, content: order }) {
    if (performative !== 'request') return
    this.state.turns++
    if ('keep' in order) this.state.luggage = 'x'.repeat(order.keep)
    for (const content of numbers(order.letters ?? 0)) {
      this.send(this.name, { performative: 'inform', content })
    }
    for (const _ of numbers(order.children ?? 0)) this.spawn('default', {})
    for (const _ of numbers(order.calls ?? 0)) await this.use('meter' as any).read()
    if (order.finish) this.finish('done')
  }

  onError({ error }) {
    this.emit(error.message)
  }
}

/** A spender from `a` at the peer `host`. A turn for a message computes for its `cpuMs`. */
async function spenderAtHost(credits = {}) {
  const scene = await network('a', 'b', 'host')
  const { world, a, host } = scene
  host.core.policy = policySchema.parse({ credits })
  const read = { kind: 'read', level: 'guest', price: 40, args: z.tuple([]), run: () => 1 } as const
  host.provide('meter', { read })
  world.on('turnEnds', (_, { input: { event }, onTime }) => {
    if (event.kind === 'message') onTime(JSON.parse(event.message.content).cpuMs ?? 0)
  })
  const agent = a.launch(Spender)
  await a.order(agent, 'move', { peer: 'host' })
  const order = async content => {
    a.tell(agent, content)
    await world.run(200)
  }
  return { ...scene, agent, order, account: () => host.core.credits.statement(a.member.owner) }
}

const small = { member: { capacity: 100, refillPerSecond: 10 } }

describe('credits', () => {
  it('pay for computing, storage, mail, spawning and services', async () => {
    const { order, account } = await spenderAtHost()

    await order({ cpuMs: 70, letters: 99, children: 3, calls: 2 })
    await order({ keep: MiB })

    const spent = Object.entries(account().spent).map(([kind, sum]) => [kind, Math.round(sum)])
    assert.deepEqual(Object.fromEntries(spent), {
      cpu: 70,
      storage: 5,
      mail: 2,
      spawning: 15,
      services: 80,
    })
  })

  it('slow an owner who has run out and say why, while others carry on', async () => {
    const { a, b, host, agent, order } = await spenderAtHost(small)
    await order({ cpuMs: 300 })

    host.tell(agent, {})
    const [refusal] = await a.resultOf(a.launch(Tourist, { route: ['host'] }))

    assert.deepEqual(await b.resultOf(b.launch(Tourist, { route: ['host'] })), ['host'])
    assert.match(refusal, /out of credits at host for the next 20 s/)
    assert.equal(host.stateOf(agent).turns, 1)
    assert.match(a.logOf(agent), /is slowed\. Its owner is out of credits at host/)
    assert.ok(host.core.audit.list().some(entry => entry.agent === agent))
  })

  it('refill up to the capacity, so that what waited is served', async () => {
    const { world, host, agent, order, account } = await spenderAtHost(small)
    await order({ cpuMs: 300 })
    await order({})

    await world.run(19 * second)
    assert.equal(host.stateOf(agent).turns, 1)
    await world.run(minute)
    assert.deepEqual([host.stateOf(agent).turns, account().balance], [2, 100])
  })

  it('keep a debt across a restart, but never for longer than the longest debt', async () => {
    const { world, a, host, order } = await spenderAtHost()
    await order({ cpuMs: 1e9 })

    host.restart()
    await world.run(agentLimits.longestDebtMs - minute)
    assert.ok(host.core.credits.shortage(a.member.owner))
    await world.run(minute)
    assert.equal(host.core.credits.shortage(a.member.owner), undefined)
  })

  it('refuse a call of a service that the owner cannot pay for', async () => {
    const { a, agent, order, account } = await spenderAtHost(small)

    await order({ calls: 3 })

    assert.match(a.eventsOf(agent)[0], /meter\.read costs 40 credits, .* has \d+ left/)
    assert.equal(account().spent.services, 80)
  })

  it('are paid by the sender for mail from elsewhere, which waits while they have none', async () => {
    const { world, b, host } = await spenderAtHost({ ...small, prices: { message: 150 } })
    const to = host.launch(Listener)

    for (const content of [1, 2]) {
      b.launch(Writer, [{ to, content }])
      await world.run(second)
    }

    assert.deepEqual(host.eventsOf(to), [1])
    await world.run(5 * second)
    assert.deepEqual(host.eventsOf(to), [1, 2])
  })

  it('do not keep an owner in debt from killing their agent', async () => {
    const { a, agent, order } = await spenderAtHost(small)
    await order({ cpuMs: 5000 })

    await a.order(agent, 'kill')

    await assert.rejects(a.resultOf(agent, second), /was killed/)
  })

  it('hold no one up once they are switched off', async () => {
    const { world, host, agent, order, account } = await spenderAtHost(small)
    await order({ cpuMs: 5000 })
    await order({ cpuMs: 5000, children: 5, calls: 9 })

    host.core.policy = policySchema.parse({ credits: { enabled: false, member: { agents: 1 } } })
    await world.run(3 * second)

    const { agents, balance } = account()
    assert.deepEqual([host.stateOf(agent).turns, agents, balance], [2, 6, undefined])
  })

  it("are not asked of the host's own agents", async () => {
    const { world, host } = await spenderAtHost({ member: { ...small.member, agents: 1 } })
    const own = host.launch(Spender)

    for (const _ of [1, 2]) host.tell(own, { cpuMs: 5000, children: 2, calls: 1 })
    await world.run(second)

    assert.deepEqual([host.stateOf(own).turns, host.eventsOf(own)], [2, []])
  })

  it('do not trouble 10 roaming agents of a guest by default', async () => {
    const { world, a, b, c } = await network('a', 'b', 'c')
    a.member.level = 'guest'
    world.on('turnEnds', (_, turn) => turn.onTime(100))
    const route = ['b', 'c', 'b', 'c']

    const agents = numbers(10).map(() => a.launch(Tourist, { route }))

    for (const agent of agents) assert.deepEqual(await a.resultOf(agent), route)
    assert.deepEqual([...b.core.audit.list(), ...c.core.audit.list()], [])
  })
})

describe('what an owner may hold at a peer', () => {
  it('refuses a turn that stores too much, and lets the agent go on with less', async () => {
    const { a, host, agent, order } = await spenderAtHost({ member: { storageMiB: 1 } })

    await order({ keep: 2 * MiB })
    await order({ keep: 10 })

    assert.match(a.eventsOf(agent)[0], /cannot grow or spawn\. .* at most 1 MiB at host/)
    assert.deepEqual(host.stateOf(agent), { turns: 1, luggage: 'x'.repeat(10) })
  })

  it('refuses an arrival that is too large, or one too many', async () => {
    const { a } = await spenderAtHost({ member: { storageMiB: 1, agents: 2 } })
    const visit = options => a.resultOf(a.launch(Tourist, { route: ['host'] }, options))
    const resources = [{ path: 'load', bytes: Buffer.alloc(2 * MiB) }]
    assert.match((await visit({ resources }))[0], /at most 1 MiB at host/)

    await a.order(a.launch(Listener), 'move', { peer: 'host' })

    assert.match((await visit({}))[0], /at most 2 agents at host/)
  })

  it('counts children even if their parent gives up more room than they take', async () => {
    const { a, agent, order, account } = await spenderAtHost({ member: { agents: 3 } })
    await order({ keep: MiB })

    await order({ keep: 0, children: 10 })

    assert.equal(account().agents, 1)
    assert.match(a.eventsOf(agent)[0], /at most 3 agents/)
  })

  it('stops a fork bomb, while another owner is served', async () => {
    class Bomb extends RootAgent {
      start() {
        this.go('host', 'burst')
      }

      burst() {
        for (const _ of [1, 2]) this.spawn('default', {})
      }
    }
    const { world, a, b, host } = await network('a', 'b', 'host')
    host.core.policy = policySchema.parse({ credits: { member: { agents: 30 } } })

    a.launch(Bomb)
    assert.deepEqual(await b.resultOf(b.launch(Tourist, { route: ['host'] })), ['host'])
    await world.run(minute)

    assert.equal(host.core.residents.count, 29)
    assert.match(host.core.audit.list()[0].reason, /at most 30 agents/)
  })

  it('returns to nothing once the agents have left, finished or been killed', async () => {
    const { world, a, agent, order, account } = await spenderAtHost()
    await order({ keep: MiB, children: 2, letters: 5 })
    assert.ok(account().agents === 3 && account().bytes > MiB)

    await a.order('Spender1.1@a', 'move', { peer: 'b' })
    await a.order('Spender1.2@a', 'kill')
    await order({ finish: true })
    await a.resultOf(agent)
    await world.run(second)

    assert.deepEqual([account().agents, account().bytes], [0, 0])
  })
})
