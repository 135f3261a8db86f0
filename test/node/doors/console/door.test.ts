import assert from 'node:assert/strict'
import { z } from 'zod'
import { operations } from '../../../../node/doors/api/operations.ts'
import { eventually, type PeerProcess } from '../../../end-to-end/processes.ts'
import { puppetFile, useLab } from '../../../end-to-end/scene.ts'

describe("the console's door", () => {
  const lab = useLab()
  let a: PeerProcess
  before(async () => {
    ;[a] = await lab.network('a')
  })

  const send = (path: string, secret: string, { method = 'POST', headers = {} } = {}) =>
    fetch(a.ready.api + path, {
      method,
      headers: { authorization: `Bearer ${secret}`, ...headers },
    })
  const newTicket = async () => (await a.client.call('console', {})).url.split('#ticket=')[1]!

  it('sells one session for a ticket, which itself opens nothing', async () => {
    const ticket = await newTicket()
    assert.equal((await send('/v1/status', ticket)).status, 401)
    const bought = await send('/console/session', ticket)
    assert.equal(bought.headers.get('set-cookie'), null)
    const { token } = await bought.json()
    assert.equal((await send('/console/session', ticket)).status, 403)
    assert.equal((await send('/v1/status', token)).status, 200)
    await send('/console/session', token, { method: 'DELETE' })
    assert.equal((await send('/v1/status', token)).status, 401)
  })

  it("cuts off a session's streams when it signs out, and no one else's", async () => {
    const signIn = async () =>
      (await (await send('/console/session', await newTicket())).json()).token
    const [leaver, stayer] = [await signIn(), await signIn()]
    const cut = [await send('/v1/news', leaver), await send('/v1/sniff', leaver)]
    const kept = (await send('/v1/news', stayer)).body!.pipeThrough(new TextDecoderStream())
    await send('/console/session', leaver, { method: 'DELETE' })
    for (const stream of cut) assert.match(await stream.text(), /The session has ended[^\n]*\n$/)

    await a.launch(puppetFile)
    let heard = ''
    for await (const text of kept) {
      heard += text
      if (heard.includes('agents')) break
    }
    assert.match(heard, /agents/)
    assert.deepEqual(a.errors, [])
  })

  it('refuses a page of another origin, even on this machine and with a good ticket', async () => {
    const ticket = await newTicket()
    for (const origin of ['http://127.0.0.1:1', 'null'])
      assert.equal((await send('/console/session', ticket, { headers: { origin } })).status, 403)
    assert.equal((await send('/console/session', ticket)).status, 200)
  })

  it('describes every operation with the schema that checks it', async () => {
    const { paths } = await (await fetch(`${a.ready.api}/openapi.json`)).json()
    assert.deepEqual(
      Object.keys(paths),
      Object.keys(operations).map(name => `/v1/${name}`),
    )
    assert.deepEqual(
      Object.keys(paths).filter(path => paths[path].post['x-internal']),
      Object.keys(operations).flatMap(name => (operations[name].isForConsole ? `/v1/${name}` : [])),
    )
    assert.ok(paths['/v1/news'].post['x-internal'] && !paths['/v1/status'].post['x-internal'])
    assert.doesNotMatch(JSON.stringify(paths), /"\$ref":"#(?!\/components)/)
    const { schema } = paths['/v1/find-agents'].post.requestBody.content['application/json']
    for (const input of [{}, { show: 'ended' }, { show: 'x' }, { limit: 501 }, { offset: -1 }]) {
      assert.equal(
        z.fromJSONSchema(schema).safeParse(input).success,
        operations['find-agents'].input.safeParse(input).success,
      )
    }
  })

  it('pushes news of a launch but not of a look, and sniffs in a terminal', async () => {
    const leaving = new AbortController()
    const heard: string[][] = []
    a.client.call('news', {}, ({ changed }) => heard.push(changed), leaving.signal).catch(() => {})
    await eventually('the stream to open', () => heard.length > 0)
    const agent = await a.launch(puppetFile)
    await eventually('the news', () => heard.flat().includes('agents'))
    await eventually('a look at an agent to be no news', async () => {
      await a.client.call('inspect', { agent })
      return heard.at(-1)!.length === 0
    })
    leaving.abort()

    let sniffed: any
    void a.are('sniff', '--agent', 'puppet', '--count', '2').then(ran => {
      sniffed = ran
    })
    await eventually('two lines', async () => (await a.ask(agent, { note: '\u009b2J' })) && sniffed)
    assert.equal(sniffed.status, 0)
    assert.equal(sniffed.stdout.trim().split('\n').length, 2)
    assert.match(sniffed.stdout, /\tUser@a → Puppet\d+@a\trequest\t\{"note":"\\u009b2J"\}/)
  })

  it('bundles an uploaded file, and names it in errors without a path', async () => {
    const upload = (name: string, text: string) =>
      a.client.call('bundle', { file: { name, base64: Buffer.from(text).toString('base64') } })
    assert.match((await upload('Mine.TS', '\ufeffexport default 7\r\n')).source, /7/)
    await assert.rejects(upload('mine.ts', 'class {'), ({ message }) => !message.includes(a.home))
    await assert.rejects(upload('../mine.ts', ''), /Wrong input/)
  })
})
