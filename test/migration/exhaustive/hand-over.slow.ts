import assert from 'node:assert/strict'
import { type Bounds, product } from './peer.ts'
import { walk } from './walk.ts'

/**
 * Each word is one walk: hops, attempts by A, attempts by B, chunks of data, chunks of code, and
 * `e` if the data may go with the offer (2,2,1,1,0,e takes half a minute).
 * Crashes, timeouts and lost, late, repeated or reordered frames have no bound.
 */
const walks = process.env.ARE_EXHAUSTIVE ?? '2,2,1,1,0 2,1,2,1,0 2,1,1,2,1 3,2,1,1,0 2,1,1,1,1,e'

function boundsOf(word: string): Bounds {
  assert.match(word, /^[1-9](,[1-9]){3},\d(,e)?$/, 'Give bounds as in ARE_EXHAUSTIVE=2,2,2,1,0')
  const [hops, A, B, dataChunks, codeChunks] = word.split(',').map(Number)
  return { hops, attempts: { A, B }, dataChunks, codeChunks, mayEnclose: word.endsWith('e') }
}

/** A walk that never came to these would prove little. */
function expectedNotes({ hops, attempts, mayEnclose }: Bounds): string[] {
  return [
    'is in doubt',
    'gives up and thaws it',
    'thaws it',
    'deletes its copy',
    'drops its outdated copy',
    'refuses a settled id',
    ...(mayEnclose ? ['encloses the data', 'needs no pull'] : []),
    `revives hop 1 by transfer ${attempts.A}`,
    ...(hops > 1 ? ['replaces its old copy', `revives hop 2 by transfer ${attempts.B}`] : []),
  ]
}

describe('the hand-over, in every interleaving', () => {
  for (const bounds of walks.split(' ').map(boundsOf)) {
    const { hops, attempts, dataChunks, codeChunks, mayEnclose } = bounds
    const size = `${dataChunks} of data and ${codeChunks} of code${mayEnclose ? ', perhaps with the offer' : ''}`
    it(`keeps its promises (hops: ${hops}; attempts: ${attempts.A} by A and ${attempts.B} by B; chunks: ${size})`, () => {
      const { states, steps, depth, notes, counterexample } = walk(product, bounds)
      if (counterexample) assert.fail(counterexample)
      console.log(
        `      ${states} states, ${steps} steps, depth ${depth}; any number of crashes, timeouts and bad frames`,
      )
      assert.deepEqual(
        expectedNotes(bounds).filter(note => !notes.has(note)),
        [],
      )
    }).timeout(0)
  }
})
