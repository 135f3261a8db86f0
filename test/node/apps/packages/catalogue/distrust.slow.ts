import assert from 'node:assert/strict'
import { eventually } from '../../../../end-to-end/processes.ts'
import { useCatalogue } from './scene.ts'

describe('a search through a member that a later one takes for a guest', () => {
  const { teamOf } = useCatalogue(['a', 'b', 'c'])

  it("sends a separate agent to the later one, which finds the team's packages", async () => {
    const team = teamOf()
    const files = { 'index.js': '// API_KEY\n' }
    await team.at('c', 'add', { paths: [team.folder('vault', { name: '@acme/vault' }, files)] })
    // The larger warehouse is visited first.
    for (const name of ['one', 'two']) await team.add('b', { name })
    await eventually('the summary', () => team.peers.a.library.lookUp()('two').length > 0)
    await team.at('c', 'access', { peer: 'b', level: 'guest' })
    const routes = []
    const onProgress = news => news.kind === 'sent' && routes.push(news.itinerary)

    const question = { grep: 'API_KEY', agents: 1 }
    const { results, missed } = await team.at('a', 'search', question, { onProgress })

    assert.deepEqual([routes, missed], [[['a', 'b', 'c'], ['c']], []])
    assert.ok(results[0].peers.includes('c'))
  })
})
