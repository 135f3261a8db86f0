import assert from 'node:assert/strict'
import { mkdirSync, readdirSync } from 'node:fs'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'
import { useLab } from './scene.ts'

describe('are demo', () => {
  const lab = useLab()

  it('shows a search that travels between three peers, and leaves nothing behind', async function () {
    this.timeout(180_000)
    const temporary = lab.path('tmp')
    mkdirSync(temporary)
    const user = lab.peer('unused', ['env', `TMPDIR=${temporary}`])
    user.program = distFile('are.js')
    const { status, stdout, stderr } = await user.are('demo')
    assert.equal(status, 0, stderr)
    assert.match(stderr, /✓ lab-1.*\n.*✓ lab-[23].*\n.*✓ lab-[23]/)
    assert.match(stdout, /^minimatch\t/m)
    assert.match(stdout, /inc\("1.2.3", "minor"\)/)
    assert.match(stderr, /are invite/)
    assert.deepEqual(readdirSync(temporary), [])
    for (const [, pid] of stderr.matchAll(/pid (\d+)/g)) {
      assert.throws(() => process.kill(Number(pid), 0), { code: 'ESRCH' })
    }
  })
})
