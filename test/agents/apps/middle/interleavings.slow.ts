import assert from 'node:assert/strict'
import { explore } from './explore.ts'
import { mailSystem } from './mail-system.ts'
import { Market } from './market.ts'
import { matchmakerSystem } from './paper-systems.ts'

describe('all interleavings', () => {
  it("of the paper's Matchmaker with 4 requesters are 166,400 states, none of them stuck", () => {
    const findings = explore(matchmakerSystem(new Market('Matchmaker', 4)))
    assert.deepEqual(findings, { states: 166_400, transitions: 1_010_176 })
  })

  for (const role of ['FrontAgent', 'Broker'] as const) {
    it(`of a ${role} that serves two requests at once, by mail, leave neither waiting`, () => {
      const { states, deadlock, starvation } = explore(mailSystem(new Market(role, 2)))
      assert.ok(states > 30_000)
      assert.deepEqual([deadlock, starvation], [undefined, undefined])
    })
  }
})
