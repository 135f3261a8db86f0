import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { connected, type PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

describe('TACL on real peers', () => {
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  const say = (from: PeerProcess, message: string, agent = 'WorkflowAgent@a') =>
    from.client.call('tacl', { agent, message })
  const editors = [{ who: 'Ann' }, { who: 'Bo' }]

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
  })

  it('keeps what another peer has told it through a crash', async () => {
    const told = await b.json('tacl', 'WorkflowAgent@a', '{ Ann, Bo } be "copy editor".')
    assert.deepEqual(told, { reply: '{yes.}', bindings: [] })
    await a.kill()
    await a.up()
    await connected([a, b])
    assert.deepEqual(await a.json('tacl', 'WorkflowAgent', '_who is "Copy Editor"?'), {
      reply: '{yes. { Ann, Bo } is "Copy Editor".}',
      bindings: editors,
    })
    assert.equal((await say(b, 'Ann?', 'WorkflowAgent')).reply, '{no. unknown.}')
  })

  it('names the line and column of a mistake, and keeps nothing of that message', async () => {
    await a.refuses(1, /line 2, column 7: This quote/, 'tacl', 'WorkflowAgent', 'Cy.\nCy be "x.')
    assert.equal((await say(a, 'Cy?')).reply, '{no. unknown.}')
    await assert.rejects(say(a, 'Cy?', 'Nobody1'), /There is no agent Nobody1@a/)
  })

  it('serves HTTP behind the token', async () => {
    const { url, token } = JSON.parse(readFileSync(join(a.home, 'api.json'), 'utf8')).api
    const headers = { authorization: `Bearer ${token}` }
    const call = (message: string, init: RequestInit = { headers }) =>
      fetch(`${url}/WorkflowAgent@a/TACL/${message}`, init)
    for (const message of [
      '{ _who be "copy editor"? _who? }',
      '_who be "copy editor"?',
      encodeURIComponent('_who be "copy editor"? # 100% a/b'),
    ])
      assert.deepEqual(((await (await call(message)).json()) as any).bindings, editors, message)
    assert.equal((await call('Di.', {})).status, 401)
    assert.equal((await call('Di.', { headers, method: 'HEAD' })).status, 405)
    assert.equal((await call('Di%.')).status, 400)
    assert.equal((await call('Di be.')).status, 400)
    const plain = { headers: { ...headers, accept: 'text/plain' } }
    const path = '/WorkflowAgent/TACL/{Di}?'
    const response = await new Promise<any>(resolve => get(url, { ...plain, path }, resolve))
    assert.equal(await text(response), '{no. unknown.}')
    // What is left of two questions after a client has dropped their last mark.
    for (const left of ['Di', '{ Di be editor }'])
      assert.equal(await (await call(left, plain)).text(), '{no. unknown.}')
    assert.equal(await (await call('Di%3F', plain)).text(), '{no. unknown.}')
    await call('{ Di be editor. }')
    assert.equal(await (await call('Di be editor', plain)).text(), '{yes. Di be editor.}')
    await call('', { headers, method: 'POST', body: '{ Dee. }' })
    assert.equal(await (await call('Dee%3F', plain)).text(), '{yes. Dee}')
  })

  it("answers a user's agent, and reaches one", async () => {
    const source = agentSource(`
      start() { this.ask('WorkflowAgent@a', '_who be "copy editor"?', 'heard') }
      heard(answer) { this.finish(answer.content.bindings) }`)
    assert.deepEqual(await b.result(await b.launch(lab.file('asker.ts', source))), editors)
    const echo = agentSource(`
      start() {}
      onMessage(m) { this.reply(m, { performative: 'tell', content: [m.language, m.performative, m.content].join() }) }`)
    const agent = await b.launch(lab.file('echo.ts', echo))
    assert.deepEqual(await say(a, 'x?', agent), { reply: 'TACL,ask,x?', bindings: [] })
  })

  it('answers from a running workflow, which no tell can speak for', async () => {
    const values = async (ask: string) => (await say(a, ask)).bindings.flatMap(Object.values)
    await say(a, 'Eve be judge.')
    const source = `Case be process. Case have { rule, file }. { rule, file } be task. file follow rule.
      rule have { role be judge, approval be all }. file have (actor be a).`
    await a.client.call('workflow-define', { source })
    await assert.rejects(say(b, 'b be judge.'), /Telling cannot make this true/)
    await a.client.call('workflow-assign', { role: 'judge', people: ['a', 'b'] })
    const { instance } = await a.client.call('workflow-start', { process: 'case', title: 'First' })
    const item = `rule of ${instance}`
    await a.client.call('agenda-approve', { item: 'rule' })
    await assert.rejects(say(b, `"${item}" have (approver be b).`), /Telling cannot/)
    await say(b, 'rule have (approver be b).')
    assert.deepEqual(await values('_who be judge?'), ['a', 'b'])
    assert.deepEqual(await values(`"${item}" have (approver be _who)?`), ['a'])
    assert.deepEqual(await values('{ _item have (status be ready)? _item have b? }'), [item])
    assert.deepEqual(await values('file have (actor be _who)?'), ['a'])
    assert.deepEqual(await values('a be _what?'), ['judge', 'role'])
    assert.deepEqual(await values('{ _i be instance? _i have { title be _t, status be _s }? }'), [
      instance,
      'First',
      'active',
    ])
    assert.equal(
      (await say(a, 'case be process?', 'PersonalAgent')).reply,
      '{yes. case be process.}',
    )
  })

  it('takes back a fact, and follows the settings on who may tell', async () => {
    await b.json('tacl', 'WorkflowAgent@a', 'Bo be "copy editor".', '--forget')
    writeFileSync(
      join(a.home, 'config.jsonc'),
      '{ "access": { "services": { "tacl.tell": "owner" } } }',
    )
    assert.deepEqual((await say(a, '_who be "copy editor"?')).bindings, [{ who: 'Ann' }])
    await assert.rejects(say(b, '{ Ed. _x? }'), /tacl.tell needs the level owner/)
    assert.equal((await say(b, 'Ed?')).reply, '{no. unknown.}')
    writeFileSync(join(a.home, 'config.jsonc'), '{ "access": { "levels": { "b": "guest" } } }')
    await say(a, 'Ed?')
    await assert.rejects(say(b, 'Ann?'), /tacl.ask needs the level member/)
  })
})
