import assert from 'node:assert/strict'
import fc from 'fast-check'
import { GuestError, Machine } from '../../../../../node/apps/packages/trial/thread/machine.ts'
import { sparePagesAt } from '../../../../../node/apps/packages/trial/thread/memory/write-barrier.ts'

/** Between them they write through the engine, its extensions and the host, and grow the memory. */
const deeds = [
  'globalThis.kept = Array.from({ length: 3000 }, (_, at) => ({ at, half: at / 2 }))',
  'globalThis.kept = undefined; Array.prototype.join = null',
  'globalThis.big = new Float32Array(1e6).fill(1.5).copyWithin(3, 1001)',
  'new DataView((globalThis.big ?? new Uint8Array(5000)).buffer).setFloat64(1021, Math.PI)',
  'globalThis.url = new URL("https://example.com/a?b=" + "c".repeat(4000))',
  'globalThis.copy = structuredClone(new Map([[1, new TextEncoder().encode("é".repeat(999))]]))',
  `globalThis.text = "${'long source '.repeat(2000)}"`,
  'globalThis.date = new Date(0).toString() + Date.now() + Math.random()',
  // Not without end: only a trial's own thread has the stack for that.
  '(function down(depth) { if (depth > 200) throw new Error(); down(depth + 1) })(0)',
  'null.field',
]

describe("a trial's sandbox", () => {
  it('is rewound to each checkpoint byte for byte, whatever was run in between', async () => {
    const blank = await Machine.blankState()
    const machine = await Machine.from(blank, undefined as any)
    const memory = () => {
      const all = Buffer.from(machine.snapshot().memory.buffer)
      return all.subarray(blank.stackPointer, all.length - all.readUInt32LE(sparePagesAt) * 65536)
    }
    const step = fc.oneof(fc.constantFrom(...deeds), fc.constantFrom('keep', 'rewind', 'drop'))
    const property = fc.property(fc.array(step, { minLength: 8, maxLength: 16 }), steps => {
      machine.load({ memoryBytes: blank.memory.length, runs: [] }, undefined as any)
      const kept = [Buffer.from(blank.memory.subarray(blank.stackPointer))]
      for (const each of [...steps, 'drop']) {
        if (each === 'keep') {
          machine.checkpoint()
          kept.push(memory())
        } else if (each === 'rewind' || each === 'drop') {
          const depth = each === 'drop' ? kept.length >> 2 : kept.length - 1
          machine.rewind(depth)
          kept.length = depth + 1
          assert.ok(memory().equals(kept[depth]!))
        } else {
          try {
            machine.evaluate(each)
          } catch (error) {
            assert.ok(error instanceof GuestError, String(error))
          }
        }
      }
    })
    fc.assert(property, { seed: 18, numRuns: 25 })
  })
})
