import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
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
      ['where', '{"agent": 7}', 400, /agent must be text/],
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

  describe('as a door', () => {
    let api: URL
    let authorization: string
    before(() => {
      api = new URL(a.ready.api)
      authorization = `Bearer ${token}`
    })

    /** `fetch` does not let its caller set `Host`. The request always goes to the test's own peer. */
    async function knock(headers: object, method = 'POST') {
      const sent = request(new URL('/v1/status', api), { method, headers: { ...headers } }).end()
      const [response] = await once(sent, 'response')
      return { status: response.statusCode, headers: response.headers, body: await text(response) }
    }

    it('opens to the token, by address or as localhost, and to its own pages', async () => {
      for (const host of [api.host, `localhost:${api.port}`, `[::1]:${api.port}`]) {
        assert.equal((await knock({ authorization, host })).status, 200, host)
        assert.equal((await knock({ authorization, host, origin: `http://${host}` })).status, 200)
      }
    })

    it('stays shut without the token, even to its own pages', async () => {
      assert.equal((await knock({ origin: api.origin })).status, 401)
      assert.equal((await knock({ authorization: 'Bearer guess' })).status, 401)
    })

    it('stays shut to a name that was pointed at this machine', async () => {
      for (const name of ['site.example', 'localhost.site.example', '127.0.0.1.site.example']) {
        const host = `${name}:${api.port}`
        const { status, body } = await knock({ authorization, host, origin: `http://${host}` })
        assert.equal(status, 403, host)
        assert.match(body, /does not answer to the name/)
      }
    })

    it('stays shut to the pages of other sites and ports, and grants no preflight', async () => {
      for (const origin of ['https://site.example', 'null', `http://${api.hostname}:1`]) {
        for (const method of ['POST', 'OPTIONS']) {
          const { status, headers, body } = await knock({ authorization, origin }, method)
          assert.deepEqual([status, headers['access-control-allow-origin']], [403, undefined])
          assert.match(body, /pages of other sites/)
        }
      }
    })
  })
})
