import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const node = (...args: string[]) =>
  promisify(execFile)(process.execPath, args, { timeout: 100_000 })

describe('the built are-agents/testing, in a process that has to end by itself', () => {
  for (const file of ['log-watcher/watcher.test.js', 'inventory/inventory.test.js']) {
    it(`passes examples/${file} under node:test`, async () => {
      const { stdout } = await node('--test-reporter=tap', `examples/${file}`).catch(error =>
        assert.fail(error.stdout + error.stderr),
      )
      assert.match(stdout, /^# pass 3$/m)
    })
  }

  it('changes no global, prints nothing, and leaves nothing that holds the process', async () => {
    const program = `
      import assert from 'node:assert/strict'
      const globals = () => [Object.keys(globalThis), Date, Date.now, setTimeout, Promise.withResolvers]
      const before = globals()
      const { startNetwork } = await import('are-agents/testing')
      const network = await startNetwork(['a', 'b'])
      await network.peers.a.run('examples/log-watcher/watcher.ts', { at: 'b' })
      await network.advance(60_000)
      assert.deepEqual(globals(), before)
      assert.ok(!process.getActiveResourcesInfo().includes('Timeout'))`
    assert.deepEqual(
      { ...(await node('--input-type=module', '-e', program)) },
      { stdout: '', stderr: '' },
    )
  })
})
