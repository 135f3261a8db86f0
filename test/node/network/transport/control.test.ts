import assert from 'node:assert/strict'
import fc from 'fast-check'
import { pack } from '../../../../crypto/packing.ts'
import { decodeControlFrame, spoken } from '../../../../node/network/transport/control.ts'
import { mutationsOf, readOrRefuse, seeded } from '../../../crypto/mutations.ts'

describe('control frames', () => {
  const bytes = Buffer.from('opaque')
  const speaker = { version: '1.0.0', protocol: spoken }
  const frames = [
    {
      kind: 'hello',
      ...speaker,
      credentials: bytes,
      incarnation: 'i',
      run: 'r',
      keeps: true,
      now: 2 ** 40,
    },
    { kind: 'join', ...speaker, request: bytes },
    { kind: 'welcome' },
    { kind: 'refused', reason: 'version', message: 'Too old.' },
    { kind: 'ready' },
    { kind: 'choice', chosen: true },
    { kind: 'news', news: bytes },
    { kind: 'heartbeat', now: 2 ** 40 },
  ]

  it('are read without the fields that another release adds, so that it can be refused by name', () => {
    for (const frame of frames) {
      assert.deepEqual(decodeControlFrame(pack({ ...frame, added: 1 })), frame)
    }
  })

  it('cannot put control codes on a terminal', () => {
    const refusal = { kind: 'refused', reason: 'version', message: '\u001b[2J' }
    assert.throws(() => decodeControlFrame(pack(refusal)), /malformed at message/)
    assert.throws(() => decodeControlFrame(pack({ ...frames[0], version: '1\r' })), /at version/)
  })

  it('are read or clearly refused after a mutation', () => {
    const inputs = fc.oneof(...frames.map(frame => mutationsOf(pack(frame))))
    const holds = fc.property(inputs, input => void readOrRefuse(() => decodeControlFrame(input)))
    fc.assert(holds, seeded)
  })
})
