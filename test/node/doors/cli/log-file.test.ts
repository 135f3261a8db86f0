import assert from 'node:assert/strict'
import { closeSync, readFileSync, writeSync } from 'node:fs'
import { boundedLog, openLogFile } from '../../../../node/doors/cli/log-file.ts'
import { homeAt } from '../../../../node/home/layout.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('the log of an unattended peer', () => {
  const lab = useLab()

  it('keeps the newest lines within its limit, and standard error stays with them', () => {
    const home = homeAt(lab.path('home'))
    const stderr = openLogFile(home)
    const log = boundedLog(home.log, 12)
    for (let line = 100; line < 200; line++) log(`${line}\n`)
    writeSync(stderr, 'crash\n')
    closeSync(stderr)
    assert.equal(readFileSync(`${home.log}.1`, 'utf8'), '196\n197\n198\n')
    assert.equal(readFileSync(home.log, 'utf8'), '199\ncrash\n')
  })
})
