import assert from 'node:assert/strict'
import { Lab } from '../processes.ts'
import { runChaos } from './run.ts'

describe('real peers under random kill -9, SIGSTOP and a rollback', () => {
  let lab: Lab
  before(() => {
    lab = new Lab()
  })
  after(() => lab.close())

  it('keep the guarantees', async function () {
    this.timeout(300_000)
    const report = await runChaos(lab, {
      peers: 3,
      agents: 9,
      messages: 400,
      kills: 4,
      pauses: 1,
      rollbacks: 1,
      seed: 1,
    })
    assert.deepEqual(report.faults, [])
    assert.equal(report.delivered, 400)
    assert.ok(report.hops > 0)
  })
})
