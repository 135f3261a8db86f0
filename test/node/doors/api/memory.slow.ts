import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { bundleAgent } from '../../../../node/doors/bundling/bundle-agent.ts'
import { Client } from '../../../../node/doors/cli/client.ts'
import { MiB } from '../../../../node/limits.ts'
import { openPeer } from '../../../../node/peer.ts'
import { puppetFile, useLab } from '../../../end-to-end/scene.ts'

describe('calls of the API that wait, ten at a time', () => {
  const lab = useLab()

  it('leave nothing behind on the heap', async function () {
    this.timeout(120_000)
    setFlagsFromString('--expose-gc')
    const collect = runInNewContext('gc')
    const options = { home: lab.path('home'), listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }
    const peer = await openPeer(options, { debug() {}, info() {}, warn() {}, error: assert.fail })
    try {
      const client = new Client(peer.home)
      const { agent } = await client.call('run', await bundleAgent(puppetFile))
      const content = { ballast: 'x'.repeat(MiB / 2) }
      const listeners = () => getEventListeners(peer.halted, 'abort').length
      const measure = async (rounds: number) => {
        for (let round = 0; round < rounds; round++) {
          const idle = listeners()
          const send = () => client.call('send', { agent, content, wait: true })
          const calls = Promise.all(Array.from({ length: 10 }, send))
          // What held the calls was lost only if a collection came while several were waiting.
          for (let over = false; !over && listeners() < idle + 3; )
            over = await Promise.race([calls.then(() => true), setImmediate(false)])
          collect()
          await calls
        }
        collect()
        return { listeners: listeners(), heapBytes: process.memoryUsage().heapUsed }
      }
      const [before, later] = [await measure(1), await measure(6)]
      assert.equal(later.listeners, before.listeners)
      const grownBytes = later.heapBytes - before.heapBytes
      assert.ok(grownBytes < 8 * MiB, `30 MiB of calls left ${grownBytes} bytes`)
    } finally {
      await peer.stop()
      await peer.closed
    }
  })
})
