import assert from 'node:assert/strict'
import { fileURLToPath } from 'node:url'
import type { PeerProcess } from './processes.ts'
import { agentSource, useLab } from './scene.ts'

const surveyFile = fileURLToPath(new URL('../../examples/sealed-survey.ts', import.meta.url))

describe('sealed values', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })

  it('are gathered at each stop by the example, and open at home', async () => {
    await b.client.call('add', { paths: [lab.tarball('gnu', { name: 'gnu', license: 'GPL-3.0' })] })

    const { agent, result } = await a.json('run', surveyFile, '--wait')

    const nothing = { packages: 0, copyleft: [] }
    assert.deepEqual(result, {
      a: nothing,
      b: { packages: 1, copyleft: ['gnu@1.0.0'] },
    })
    const { status, stdout, stderr } = await a.are('trace', agent, '--verify')
    assert.equal(status, 0, stderr)
    assert.match(stdout, /^1\s+a\s+b\s/m)
    assert.match(stderr, /intact/)
  })

  it('are only ciphertext to a later host, and to the agent itself', async () => {
    const source = agentSource(`
      start() { this.state = { found: this.seal(new Map([['at', this.here.name]])) }; this.go('b', 'rest') }
      rest() { this.emit(this.state.found) }
      onMessage(message) { this.reply(message, { performative: 'inform', content: this.state.found }) }`)
    const agent = await a.launch(lab.file('keeper.ts', source))
    const { items } = await a.client.call('events', { agent, wait: true })

    const { data } = await b.json('inspect', agent)

    assert.match(data.found, /^are-sealed:1:[\w-]+$/)
    assert.equal(await b.ask(agent, {}), data.found)
    assert.deepEqual(items[0].value, { at: 'a' })
    assert.deepEqual(await a.ask(agent, {}), { at: 'a' })
    assert.deepEqual((await a.client.call('inspect', { agent })).data, { found: { at: 'a' } })
  })
})
