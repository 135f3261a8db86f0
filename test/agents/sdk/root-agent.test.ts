import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { RootAgent } from '../../../agents/sdk/index.ts'

describe('RootAgent', () => {
  it('takes no name from its subclasses but the documented ones', () => {
    const names = [
      ...Object.getOwnPropertyNames(RootAgent.prototype),
      ...Object.getOwnPropertyNames(new (class extends RootAgent {})()),
    ]
    assert.equal(
      names.sort().join(' '),
      'after ask cancel checkpoint constructor emit finish go here home log name peers reply seal send spawn state use',
    )
  })

  it('lets the compiler check method names and services, and asks for no `override`', () => {
    const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc')
    const { stdout, status } = spawnSync(process.execPath, [tsc, '-p', import.meta.dirname])
    assert.deepEqual({ errors: String(stdout), status }, { errors: '', status: 0 })
  })
})
