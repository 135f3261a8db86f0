import assert from 'node:assert/strict'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { middleLimits } from '../../../../agents/apps/middle/formats/offers.ts'
import { connected, eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

const example = (name: string) =>
  fileURLToPath(new URL(`../../../../examples/translators/${name}.ts`, import.meta.url))

describe('middle agents on real peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let translator: string
  const held = async () => {
    // Each look reads the Broker's whole state, so looks are kept rare.
    await setTimeout(500)
    const { data } = await a.client.call('inspect', { agent: 'Broker' })
    return JSON.parse((data as any).book).requests.length
  }
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })

  it('run only once they are started', async () => {
    assert.match((await b.are('services')).stderr, /No middle agent is running.*are services start/)
    await a.refuses(2, /Choose matchmaker, front-agent or broker/, 'services', 'start', 'brokr')

    const agents = ['Matchmaker@a', 'FrontAgent@a', 'Broker@a']
    assert.deepEqual(await a.json('services', 'start'), { agents })
    assert.deepEqual((await b.client.call('services', {})).middleAgents, agents.toSorted())
  })

  it("serve the example's tourist, whom the Broker holds through a crash", async () => {
    const tourist = await b.launch(example('tourist'), { args: { word: 'two', to: 'fr' } })
    await eventually('the Broker to hold the request', held)
    await a.kill()
    await a.up()
    await connected([a, b])

    translator = await b.launch(example('translator'), { args: 'fr' })

    const { frontAgent, ...others } = await b.result(tourist)
    assert.match(frontAgent, /FrontAgent@a has no offer of "translate" that fits/)
    assert.deepEqual(others, { broker: 'deux', matchmaker: 'deux' })
  })

  it('list their offers to any peer, and name a hidden provider only at their own', async () => {
    const { offers } = await b.json('services', 'Translate')
    assert.deepEqual(
      offers.map(({ at, provider }) => [at, provider]),
      [
        ['Matchmaker@a', translator],
        ['Broker@a', undefined],
        ['FrontAgent@a', undefined],
      ],
    )
    const about = 'English numbers up to three to=fr'
    assert.equal((await a.are('services')).stdout, `translate\t${translator}\ta\t${about}\n`)
    assert.deepEqual((await b.client.call('services', { capability: 'print' })).offers, [])
  })

  it('hand over as many held requests as one owner may have, in the sandbox', async () => {
    const count = middleLimits.requestsPerOwner
    const source = agentSource(
      `start() {
        this.state = []
        const options = { where: { to: 'de' }, timeoutMs: 600_000 }
        for (let n = 0; n < ${count}; n++) askFor(this, 'Broker@a', 'translate', 'one', 'heard', options)
      }
      heard({ result, error }) {
        if (this.state.push(result ?? error) === ${count}) this.finish([...new Set(this.state)])
      }`,
      "import { askFor } from 'are-agents/agent'",
    )
    const crowd = await b.launch(lab.file('crowd.ts', source))
    await eventually('the Broker to hold them all', async () => (await held()) === count, 300_000)

    await b.launch(example('translator'), { args: 'de' })

    assert.deepEqual(await b.result(crowd), ['eins'])
  })

  it('stay stopped after a restart', async () => {
    const stopped = await a.json('services', 'stop', 'Front-Agent', 'broker')
    assert.deepEqual(stopped, { agents: ['FrontAgent@a', 'Broker@a'] })
    await a.kill()
    await b.misses(a)
    assert.deepEqual((await b.client.call('services', {})).missed, [
      { peer: 'a', reason: 'It is not connected.' },
    ])
    await a.up()
    assert.deepEqual((await a.client.call('services', {})).middleAgents, ['Matchmaker@a'])
  })
})
