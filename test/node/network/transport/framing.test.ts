import assert from 'node:assert/strict'
import { frameDecoder } from '../../../../node/network/transport/framing.ts'

describe('framing', () => {
  it('gives the same frames wherever the bytes are cut, a prefix included', () => {
    const wire = Buffer.from('\0\0\0\x01a\0\0\0\x05hello\0\0\0\x02ok')
    for (let size = 1; size <= wire.length; size++) {
      const decoder = frameDecoder()
      const frames = []
      for (let at = 0; at < wire.length; at += size) {
        for (const frame of decoder.decode(wire.subarray(at, at + size)))
          frames.push(Buffer.from(frame.subarray()).toString())
      }
      assert.deepEqual(frames, ['a', 'hello', 'ok'], `in chunks of ${size}`)
    }
  })
})
