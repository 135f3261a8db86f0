import assert from 'node:assert/strict'
import { connected, eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import { useLab } from '../../../end-to-end/scene.ts'

describe('a search among failing peers', function () {
  this.timeout(120_000)
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let c: PeerProcess
  before(async () => {
    ;[a, b, c] = await lab.network('a', 'b', 'c')
    for (const peer of [a, b, c]) {
      const file = lab.tarball(peer.name, { name: `widget-${peer.name}` })
      await peer.client.call('add', { paths: [file] })
    }
    // The CRAgent then waits at b, long enough for b to fail under it.
    await b.client.call('suspend', { agent: 'CLAgent' })
  })

  const noCRAgentIsLeft = () =>
    eventually('the CRAgents to end', async () => {
      const held = await Promise.all([a, b, c].map(peer => peer.residents()))
      return !held.flat().some(agent => agent.startsWith('CRAgent'))
    })

  async function searchWhile(signal: NodeJS.Signals) {
    await connected([a, b, c])
    const answer = a.client.call('search', { words: 'widget', timeoutMs: 90_000 })
    await eventually('the CRAgent to be at b', async () =>
      (await b.residents()).some(agent => agent.startsWith('CRAgent')),
    )
    b.signal(signal)
    const { results, visited, missed } = await answer
    assert.deepEqual(
      results.map(({ name }) => name),
      ['widget-a', 'widget-c'],
    )
    assert.deepEqual(visited, ['a', 'c'])
    assert.deepEqual(
      missed.map(({ peer }) => peer),
      ['b'],
    )
    return missed[0]!.reason
  }

  it('exits 3 with what it has found when the time runs out', async () => {
    const { status, stdout } = await a.are('search', 'widget', '--timeout', '3', '--json')
    const { results, visited, missed, timedOut } = JSON.parse(stdout)
    assert.deepEqual([status, timedOut], [3, true])
    assert.deepEqual(
      results.map(({ peers }) => peers[0]),
      visited,
    )
    assert.match(missed.find(({ peer }) => peer === 'b').reason, /time for the search ran out/)
    await noCRAgentIsLeft()
  })

  it('waits for a connected peer that is slow, and searches the others meanwhile', async () => {
    const steps: any[] = []
    const input = { words: 'widget', timeoutMs: 90_000 }
    const answer = a.client.call('search', input, step => steps.push(step))
    await eventually('the search to get past b', async () =>
      steps.some(({ kind, peer }) => kind === 'visited' && peer === 'c'),
    )
    await b.client.call('resume', { agent: 'CLAgent' })
    const { results, missed } = await answer
    await b.client.call('suspend', { agent: 'CLAgent' })
    assert.deepEqual(missed, [])
    assert.equal(results.length, 3)
    await noCRAgentIsLeft()
  })

  it('answers when a peer is killed with the CRAgent on it', async () => {
    assert.equal(await searchWhile('SIGKILL'), 'b is not connected.')
  })

  it('names a peer that is off, and still succeeds', async () => {
    await b.kill()
    await a.misses(b)
    const { status, stdout, stderr } = await a.are('search', 'widget', '--json')
    assert.equal(status, 0)
    assert.deepEqual(JSON.parse(stdout).missed, [{ peer: 'b', reason: 'b is not connected.' }])
    assert.match(stderr, /✗ b: b is not connected/)
  })

  it('answers when a peer freezes with the CRAgent on it, and leaves no agent behind', async () => {
    if (!b.isRunning) await b.up()
    await noCRAgentIsLeft()
    assert.match(await searchWhile('SIGSTOP'), /b (did not answer|is not connected)/)
    b.signal('SIGCONT')
    await noCRAgentIsLeft()
  })
})
