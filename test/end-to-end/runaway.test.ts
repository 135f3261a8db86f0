import assert from 'node:assert/strict'
import type { PeerProcess } from './processes.ts'
import { runawaySource, whileSpinning } from './runaway.ts'
import { puppetFile, useLab } from './scene.ts'

describe('while a runaway agent spins', () => {
  const lab = useLab()
  let host: PeerProcess
  let other: string
  let runaway: string
  before(async () => {
    ;[host] = await lab.network('host')
    other = await host.launch(puppetFile)
    runaway = await host.launch(lab.file('runaway.ts', runawaySource))
  })

  it('another agent is served', async () => {
    await whileSpinning(host, [runaway], async () => {
      assert.equal((await host.ask(other, {})).at, 'host')
    })
  })

  it('`are status` is served', async () => {
    await whileSpinning(host, [runaway], async () => {
      assert.equal((await host.json('status')).name, 'host')
    })
  })
})
