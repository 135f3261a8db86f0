import assert from 'node:assert/strict'
import { turnLimits } from '../../node/limits.ts'
import { eventually } from './processes.ts'
import { runawaySource, whileSpinning } from './runaway.ts'
import { puppetFile, useLab } from './scene.ts'

describe("a visitor's runaway agents", () => {
  const lab = useLab()

  it("leave threads for the host's agents and another owner's", async () => {
    const [a, b, host] = await lab.network('a', 'b', 'host')
    const own = await host.launch(puppetFile)
    const visitor = await b.launch(puppetFile)
    await b.client.call('move', { agent: visitor, peer: 'host' })
    const file = lab.file('runaway.ts', runawaySource)
    const runaways = []
    while (runaways.length <= turnLimits.threads) runaways.push(await a.launch(file))
    const statesAtHost = async () =>
      (await host.client.call('agents', {}))
        .filter(row => runaways.includes(row.agent))
        .map(row => row.state)
    const spinning = async () => (await statesAtHost()).filter(state => state === 'running').length
    await eventually('all runaways to arrive', async () => {
      return (await statesAtHost()).length === runaways.length
    })

    await whileSpinning(host, runaways, async () => {
      assert.equal((await host.ask(own, {})).at, 'host')
      assert.equal((await b.ask(visitor, {})).at, 'host')
    })

    assert.ok((await eventually('a runaway to spin', spinning)) <= turnLimits.threads / 2)
  })
})
