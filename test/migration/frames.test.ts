import assert from 'node:assert/strict'
import fc from 'fast-check'
import { chunkBytes } from '../../crypto/bundle.ts'
import { hashOf } from '../../crypto/hash.ts'
import { pack } from '../../crypto/packing.ts'
import { decodeFrame, encodeFrame, type Frame } from '../../migration/frames.ts'
import { mutationsOf, readOrRefuse, seeded } from '../crypto/mutations.ts'

const id = 7
const peer = 'A'.repeat(43)
const bytes = Buffer.from([1, 2, 3])
const hash = hashOf(bytes)
const signed = { bytes, signer: peer, signature: bytes }
const newer = { born: 1, epoch: 0, hop: 2, peer, ended: false, log: [] }
const refusal = { kind: 'failed', reason: 'A newer copy exists.', transient: false, newer } as const
const credentials = { incarnation: 'first', launch: signed, bundle: signed, log: [signed] }

const frames: Frame[] = [
  {
    role: 'sender',
    body: {
      port: 'requestToSend',
      id,
      ...credentials,
      dataHash: hash,
      dataBytes: 3,
      clock: { date: 5, now: 4, timersLeadMs: 0 },
    },
  },
  { role: 'sender', body: { port: 'resource', id, hash, bytes } },
  { role: 'sender', body: { port: 'data', id, offset: chunkBytes, bytes } },
  { role: 'sender', body: { port: 'settled', settled: { below: 9, except: [id] } } },
  { role: 'receiver', body: { port: 'beginTransfer', id, refusal } },
  { role: 'receiver', body: { port: 'transferResource', id, hash } },
  { role: 'receiver', body: { port: 'transferData', id, offset: 0 } },
  { role: 'receiver', body: { port: 'endTransfer', id, verdict: { kind: 'resumed' } } },
]

describe('migration frames', () => {
  it('read back as they were written', () => {
    for (const frame of frames) {
      assert.deepEqual(decodeFrame(encodeFrame(frame)), { version: 1, ...frame })
    }
  })

  it('are refused with a newer version, in the wrong role, or past a limit', () => {
    const sent = (body: unknown) => ({ version: 1, role: 'sender', body })
    const cases: [unknown, RegExp][] = [
      [{ ...frames[0], version: 2 }, /at version/],
      [sent(frames.at(-1)?.body), /at body\.port/],
      [sent({ ...frames[0].body, dataBytes: 0 }), /at body\.dataBytes/],
      [sent({ port: 'data', id, offset: -1, bytes }), /at body\.offset/],
      [sent({ port: 'data', id, offset: 0, bytes: Buffer.alloc(chunkBytes + 1) }), /too long/],
      [sent({ port: 'settled', settled: { below: 1, except: Array(1025).fill(0) } }), /except/],
    ]
    for (const [frame, message] of cases) {
      assert.throws(() => decodeFrame(pack(frame)), { name: 'Rejection', message })
    }
  })

  it('give a sound frame or a rejection, however they are damaged', () => {
    const damaged = fc.oneof(...frames.map(frame => mutationsOf(encodeFrame(frame))))
    const property = fc.property(damaged, bytes => {
      const frame = readOrRefuse(() => decodeFrame(bytes))
      if (frame) assert.deepEqual(decodeFrame(encodeFrame(frame)), frame)
    })
    fc.assert(property, { ...seeded, numRuns: 5000 })
  })
})
