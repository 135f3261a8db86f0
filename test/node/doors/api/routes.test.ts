import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { operations } from '../../../../node/doors/api/operations.ts'
import { MiB } from '../../../../node/limits.ts'
import type { PeerProcess } from '../../../end-to-end/processes.ts'
import { puppetFile, useLab } from '../../../end-to-end/scene.ts'

describe('the local API', () => {
  const lab = useLab()
  let a: PeerProcess
  let token: string
  before(async () => {
    ;[a] = await lab.network('a')
    token = JSON.parse(readFileSync(join(a.home, 'api.json'), 'utf8')).api.token
  })

  async function post(
    name: string,
    body = '',
    headers: any = { authorization: `Bearer ${token}` },
  ) {
    const response = await fetch(`${a.ready.api}/v1/${name}`, { method: 'POST', headers, body })
    return { status: response.status, ...(await response.json()) }
  }

  it('answers in plain JSON to the token in api.json', async () => {
    const { status, name } = await post('status')
    assert.deepEqual([status, name], [200, 'a'])
  })

  it('refuses every operation without the token, or with a wrong one', async () => {
    for (const name of Object.keys(operations)) {
      for (const headers of [{}, { authorization: `Bearer ${token}x` }, { authorization: token }]) {
        const { status, error } = await post(name, '', headers)
        assert.deepEqual([status, error.code], [401, 'forbidden'], name)
      }
    }
    assert.ok(a.isRunning)
  })

  it('says what is wrong with a request', async () => {
    const cases = [
      ['where', '{"agent": ', 400, /not JSON/],
      ['where', '{"agent": 7}', 400, /expected string.*at agent/s],
      ['add', '{"paths": ["relative"]}', 400, /must be an absolute path/],
      ['run', '{"source": "}"}', 400, /cannot be loaded/],
      ['where', '{"agent": "Nobody"}', 404, /no agent Nobody@a/],
      ['teleport', '{}', 404, /has no POST \/v1\/teleport/],
    ] as const
    for (const [name, body, expected, message] of cases) {
      const { status, error } = await post(name, body)
      assert.equal(status, expected, body)
      assert.match(error.message, message)
    }
  })

  it('refuses a message that is too large, and the agent hears nothing of it', async () => {
    const agent = await a.launch(puppetFile)
    await assert.rejects(a.ask(agent, { note: 'x'.repeat(5 * MiB) }), /content is over 4 MiB/)
    assert.deepEqual((await a.ask(agent, {})).notes, [])
  })
})
