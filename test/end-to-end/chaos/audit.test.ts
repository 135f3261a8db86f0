import assert from 'node:assert/strict'
import { audit } from './audit.ts'

/** `a` sends three letters, and `b` reads those with these numbers. */
function run(numbers: number[], holders = ['p2']) {
  const events = numbers.map(number => ({ kind: 'letter', sender: 'a', number }))
  const idle = { hops: 0, quota: 0, events: [], state: { sent: {}, heard: 0, arrivals: 0 } }
  return [
    { ...idle, name: 'a', holders: ['p1'], quota: 3, state: { ...idle.state, sent: { b: 3 } } },
    { ...idle, name: 'b', holders, events, state: { ...idle.state, heard: numbers.length } },
  ]
}

describe('the audit of a chaos run', () => {
  it('passes a faultless run', () => {
    assert.deepEqual(audit(run([1, 2, 3])), [])
  })

  it('finds a message that is lost, doubled or out of order', () => {
    assert.deepEqual(audit(run([1, 2])), ['from a to b: 3 is lost'])
    assert.deepEqual(audit(run([1, 2, 2, 3])), ['from a to b: 2 is doubled'])
    assert.deepEqual(audit(run([1, 3, 2])), ['from a to b: 2 is out of order'])
  })

  it('finds an agent that is lost or doubled', () => {
    assert.deepEqual(audit(run([1, 2, 3], [])), ['b is lost'])
    assert.deepEqual(audit(run([1, 2, 3], ['p1', 'p2'])), ['b is doubled: it is at p1 and p2'])
  })

  it('finds an agent that has forgotten a hop', () => {
    const [a, b] = run([1, 2, 3])
    assert.deepEqual(audit([a, { ...b, hops: 1 }]), [
      'b remembers 0 of its 1 hops',
      'the arrivals of b: 1 is lost',
    ])
  })
})
