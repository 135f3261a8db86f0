import assert from 'node:assert/strict'
import { mock } from 'node:test'
import { peerLog } from '../../../../node/doors/cli/peer-log.ts'

describe("the peer's log", () => {
  it('escapes the control codes that JSON would leave as they are', () => {
    const write = mock.method(process.stderr, 'write', () => true)
    try {
      peerLog('info').warn({ agent: '\u202e' }, 'seen\u009b31m')
    } finally {
      write.mock.restore()
    }
    const written = write.mock.calls.map(call => call.arguments[0]).join('')
    assert.match(written, /seen\\u009b31m/)
    assert.doesNotMatch(written, /[\u009b\u202e]/)
  })
})
