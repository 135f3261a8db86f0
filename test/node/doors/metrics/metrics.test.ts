import assert from 'node:assert/strict'
import { once } from 'node:events'
import { get } from 'node:http'
import { RootAgent } from '../../../../agents/sdk/index.ts'
import { expose } from '../../../../node/doors/metrics/exposition.ts'
import { metricsRoutes } from '../../../../node/doors/metrics/routes.ts'
import { minute, second } from '../../../../node/limits.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'
import { Listener, numbers, Tourist, Writer } from '../../../simulation/cast.ts'
import { network, type Peer } from '../../../simulation/scene.ts'

const samplesIn = (text: string): Record<string, number> =>
  Object.fromEntries([...text.matchAll(/^([^#\s]\S*) (\S+)$/gm)].map(it => [it[1], Number(it[2])]))

const partsOf = ({ core }: Peer): any => ({
  core,
  mesh: { peers: () => [] },
  apps: { metrics: () => [] },
  startedAt: 0,
  apiUrl: () => 'http://127.0.0.1:7400',
})

const scrape = async (peer: Peer) =>
  samplesIn((await peer.world.awaiting(expose(partsOf(peer)))).text)

describe('metrics', () => {
  it('count hops and turns at each side, and what a guest has spent', async () => {
    const { world, a, b } = await network('a', 'b')
    await a.resultOf(a.launch(Tourist, { route: ['b', 'a', 'b'] }))
    await world.run(second)

    const [atA, atB] = [await scrape(a), await scrape(b)]
    const hops = (at: any) => ['in', 'out'].map(way => at[`are_hops_total{direction="${way}"}`])
    assert.deepEqual([...hops(atA), ...hops(atB)], [1, 2, 2, 1])
    assert.equal(atB['are_turns_total{outcome="ok"}'], 2)
    assert.ok(atB['are_credits_spent_total{owner="a",expense="storage"}']! > 0)
    assert.ok(atB['are_credits_balance{owner="a"}']! > 0)
    assert.ok(!('are_credits_balance{owner="b"}' in atB))
  })

  it('show a doubt and its age, across a restart, until it is settled', async () => {
    const { world, a, b } = await network('a', 'b')
    const agent = a.launch(Tourist, { route: ['b'] })
    await world.untilSent('data')
    world.network.cut(a, b)
    await world.run(minute)
    a.restart()
    await world.run(second)

    const during = await scrape(a)
    assert.equal(during.are_transfers_in_doubt, 1)
    assert.ok(during.are_oldest_doubt_seconds! >= 60 && during.are_oldest_doubt_seconds! < 70)
    world.network.heal()
    await a.resultOf(agent)
    await world.run(minute)
    const after = await scrape(a)
    assert.deepEqual([after.are_transfers_in_doubt, after.are_oldest_doubt_seconds], [0, 0])
  })

  it('show what waits in each kind of queue', async () => {
    class Clumsy extends RootAgent {
      start() {
        throw new Error('dropped it')
      }
    }
    const { world, a, b } = await network('a', 'b')
    const [near, far] = [a.launch(Listener), b.launch(Listener)]
    await world.run(second)
    await a.order(near, 'suspend')
    world.network.cut(a, b)
    a.launch(
      Writer,
      [near, near, far, far, far].map(to => ({ to, content: 'hello' })),
    )
    a.launch(Clumsy)
    await world.run(minute)

    const queued = (at: any) =>
      ['inbox', 'outbox', 'set_aside'].map(queue => at[`are_queue_items{queue="${queue}"}`])
    const during = await scrape(a)
    assert.deepEqual(queued(during), [2, 3, 1])
    assert.equal(during['are_turns_total{outcome="failed"}'], 1)
    assert.equal(during.are_messages_received_total, 2)
    world.network.heal()
    await a.order(near, 'resume')
    await world.run(minute)
    assert.deepEqual(queued(await scrape(a)), [0, 0, 1])
  })

  it('read no more of the store for many idle agents than for one', async () => {
    const { world, a } = await network('a')
    const recordsRead = async (): Promise<number> => {
      await world.run(minute)
      const { store } = a.core
      const { get, scan } = store
      let count = 0
      store.get = key => ++count && get.call(store, key)
      store.scan = async function* (range) {
        for await (const entry of scan.call(store, range)) if (++count) yield entry
      }
      await scrape(a)
      Object.assign(store, { get, scan })
      return count
    }
    a.launch(Listener)
    const withOne = await recordsRead()
    for (const _ of numbers(20)) a.launch(Listener)
    assert.equal(await recordsRead(), withOne)
    assert.equal((await scrape(a)).are_agents, 21)
  })

  it('are refused to another machine that has no token', async () => {
    const { a } = await network('a')
    const stranger = { incoming: { socket: { remoteAddress: '192.0.2.7' } } }
    const response = await metricsRoutes(partsOf(a), 'secret').request('/', {}, stranger)
    assert.equal(response.status, 401)
    assert.match(await response.text(), /are metrics-token/)
  })

  describe('of a real peer', () => {
    const lab = useLab()
    let a: PeerProcess
    before(async () => {
      ;[a] = await lab.network('a')
    })

    async function statusWith(headers: Record<string, string>, path = '/metrics') {
      const [response] = await once(get(a.ready.api + path, { headers, agent: false }), 'response')
      return response.resume().statusCode
    }

    it('are open to this machine, but not to its web pages', async () => {
      const response = await fetch(`${a.ready.api}/metrics`)
      assert.match(response.headers.get('content-type')!, /^text\/plain; version=0\.0\.4/)
      const { agents } = await a.client.call('status', {})
      assert.equal(samplesIn(await response.text()).are_agents, agents)
      assert.equal(await statusWith({ origin: 'https://example.com' }), 403)
      assert.equal(await statusWith({ host: 'example.com' }), 403)
    })

    it('take their token under any name, after a restart, until it is renewed', async () => {
      const { stdout } = await a.are('metrics-token')
      const headers = { host: 'lab-1:7400', authorization: `Bearer ${stdout.trim()}` }
      await a.kill()
      await a.up()
      assert.equal(await statusWith(headers), 200)
      assert.equal(await statusWith({ authorization: headers.authorization }, '/v1/status'), 401)
      await a.client.call('metrics-token', { new: true })
      assert.equal(await statusWith(headers), 401)
    })
  })
})
