import assert from 'node:assert/strict'
import { once } from 'node:events'
import { symlinkSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { Worker } from 'node:worker_threads'
import { startPeer } from '../../../node/index.ts'
import { distFile } from '../../../node/platform/sandbox/dist-file.ts'
import { useLab } from '../../end-to-end/scene.ts'

const inThread = `
const { parentPort, workerData: { library, options } } = require('node:worker_threads')
import(library)
  .then(({ startPeer }) => startPeer(options))
  .then(peer => peer.stop(), error => error.message)
  .then(outcome => parentPort.postMessage(outcome))`

describe('a home whose peer is embedded in a program', () => {
  const lab = useLab()

  it('is refused to that program by any path and from any thread, and stays locked', async function () {
    this.timeout(120_000)
    const command = lab.peer('a')
    const options = { home: command.home, listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }
    const running = /is already running in/
    const peer = await startPeer(options)
    try {
      symlinkSync(command.home, lab.path('alias'))
      for (const home of [command.home, lab.path('alias')])
        await assert.rejects(startPeer({ ...options, home }), running)
      const workerData = { library: pathToFileURL(distFile('index.js')).href, options }
      const thread = new Worker(inThread, { eval: true, execArgv: [], workerData })
      assert.match((await once(thread, 'message'))[0], running)
      await thread.terminate()
      await command.refuses(1, running, 'up')
      assert.equal((await command.client.call('status', {})).pid, process.pid)
    } finally {
      await peer.stop()
    }
    await (await startPeer(options)).stop()
  })
})
