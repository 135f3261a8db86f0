import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { distFile } from '../../../../../node/platform/sandbox/dist-file.ts'
import { agentSource, useLab } from '../../../../end-to-end/scene.ts'
import { needsShared, sharedFolder } from '../../../../shared-folder.ts'
import { OtherPlatform } from './other-platform.ts'

const onLoopback = { listen: ['/ip4/127.0.0.1/tcp/0'], mdns: false }

/** Its user has it ask or send; anyone else gets back what it saw. */
const go = agentSource(
  `onMessage(message) {
    const { sender, level, content, performative } = message
    if (!sender.startsWith('User@')) {
      const xml = formatAcl({ performative, content }, 'xml')
      const kqml = formatAcl(parseAcl(xml, 'xml'), 'kqml')
      this.reply(message, { performative: 'inform', content: { sender, level, kqml } })
    } else if (content.draft) this.send(content.to, content.draft)
    else {
      this.state = message
      this.ask(content.to, content.question, 'heard')
    }
  }
  heard({ performative, sender, content }) {
    this.reply(this.state, { performative, content: { sender, content } })
  }`,
  `import { formatAcl, parseAcl } from 'are-agents/acl'`,
)

const clerk = agentSource(
  `static conversations = { selling }
  ready({ id, book }) {
    signal(this, id, 'inform', book + ' is in stock')
  }`,
  `import { fipaRequest, signal } from 'are-agents/agent'
  const selling = fipaRequest.respondent({
    serve: ({ id, agent }, { content }) => agent.after(0, 'ready', { id, book: content }),
  })`,
)

describe('the FIPA HTTP transport, with the agent on another peer than the gateway', () => {
  after(async () => {
    await Promise.all([gate?.stop(), far?.stop()])
    for (const platform of [shop, stranger]) platform.stop()
  })
  const lab = useLab()
  const [shop, stranger] = [new OtherPlatform(), new OtherPlatform()]
  let gate
  let far
  before(async () => {
    await Promise.all([shop.start(), stranger.start()])
    const { startPeer } = await import(pathToFileURL(distFile('index.js')).href)
    const platforms = {
      shop: { url: shop.url, name: 'shop:1099/JADE' },
      vault: { url: shop.url, level: 'owner' },
    }
    mkdirSync(lab.path('gate'))
    writeFileSync(lab.path('gate/config.jsonc'), JSON.stringify({ fipa: { platforms } }))
    const fipaHttp = '127.0.0.1:0'
    gate = await startPeer({ home: lab.path('gate'), name: 'gate', fipaHttp, ...onLoopback })
    const join = await gate.invite()
    far = await startPeer({ home: lab.path('far'), name: 'far', join, ...onLoopback })
    writeFileSync(lab.path('go.ts'), go)
    await far.run(lab.path('go.ts'), { name: 'go' })
  })

  const fromStranger = (from, to, rest, headers?) =>
    stranger.post(gate.fipaHttp, from, to, rest, headers)
  const askOutside = (to: string, question?: unknown) => far.ask('go', { to, question })

  it("answers the very bytes of JADE's request", async function () {
    needsShared(this)
    const request = readFileSync(join(sharedFolder, 'fipa-samples/http-mtp-request.raw'), 'latin1')
    const [head, ...rest] = request
      .replaceAll('bob@bench2', 'go@far')
      .replaceAll('http://127.0.0.1:33379/acc', stranger.url)
      .replaceAll('http://127.0.0.1:46671/acc', gate.fipaHttp)
      .split('\r\n\r\n')
    const body = rest.join('\r\n\r\n')
    const socket = connect(Number(new URL(gate.fipaHttp).port), '127.0.0.1')
    socket.write(`${head!.replace(/(?<=Length: )\d+/, String(body.length - 2))}\r\n\r\n${body}`)
    assert.match(String(await once(socket, 'data')), /^HTTP\/1.1 200 /)
    socket.destroy()
    const { sender, receivers, inReplyTo, conversationId, content } = await stranger.next()
    assert.deepEqual([sender!.name, sender!.addresses], ['go@far', [gate.fipaHttp]])
    assert.deepEqual(
      [receivers[0]!.name, inReplyTo, conversationId],
      ['alice@bench', 'r1', 'conv-1'],
    )
    assert.equal(JSON.parse(content as string).kqml, '(inform\n  :content "hello \\"world\\"")')
  })

  it('shows every outside sender as a guest with a name of its own, whoever it claims to be', async () => {
    for (const claimed of ['User@far', 'HAD@far', 'go@far', 'a$b/c@x']) {
      await fromStranger(claimed, 'go@far', 'request :reply-to (set CLAgent@gate)')
      const { receivers, content, language } = await stranger.next()
      const { sender, level } = JSON.parse(content as string)
      assert.match(sender, /^fipa\.\w+-[\da-f]{16}\.[^@]+@gate$/)
      assert.deepEqual([receivers[0]!.name, level, language], [claimed, 'guest', 'json'])
    }
  })

  it('lets an agent ask a listed platform', async () => {
    const asked = askOutside('fipa.shop.seller@gate', { book: 'é' })
    const { performative, receivers, content, replyWith } = await shop.next()
    assert.deepEqual(
      [performative, receivers[0]!.name, content],
      ['request', 'seller@shop:1099/JADE', '{"book":"é"}'],
    )
    const answer = `inform :in-reply-to "${replyWith}" :language json :content "[12]"`
    await shop.post(gate.fipaHttp, 'seller@shop:1099/JADE', 'go@far', answer)
    assert.deepEqual((await asked).content, { sender: 'fipa.shop.seller@gate', content: [12] })
  })

  it("lets a respondent serve JADE's fipa-request, and say sorry to anything else", async () => {
    writeFileSync(lab.path('clerk.ts'), clerk)
    await far.run(lab.path('clerk.ts'), { name: 'clerk' })
    const thread = ':protocol fipa-request :conversation-id C1 :reply-with R1'
    await fromStranger('alice@x', 'clerk@far', `REQUEST ${thread} :content "Dune"`)
    for (const expected of [
      ['agree', undefined],
      ['inform', 'Dune is in stock'],
    ]) {
      const { performative, content, protocol, conversationId, inReplyTo } = await stranger.next()
      assert.deepEqual([performative, content], expected)
      assert.deepEqual([protocol, conversationId, inReplyTo], ['fipa-request', 'C1', 'R1'])
    }
    await fromStranger('alice@x', 'clerk@far', 'CFP')
    const { performative, userDefined } = await stranger.next()
    assert.deepEqual(
      [performative, userDefined],
      ['not-understood', { 'ARE-performative': 'sorry' }],
    )
  })

  it("ends an ask with the failure of the other platform's AMS", async () => {
    const asked = askOutside('fipa.shop.nobody@gate')
    const error = '((MTS-error ( agent-identifier :name nobody@shop:1099/JADE ) (gone)))'
    const failure = `failure :in-reply-to "${(await shop.next()).replyWith}" :content "${error}"`
    await shop.post(gate.fipaHttp, 'ams@shop:1099/JADE', 'go@far', failure)
    assert.deepEqual((await asked).content, { sender: 'fipa.shop.nobody@gate', content: error })
  })

  it('gives JADE only performatives that it can read, and keeps the true one', async () => {
    await far.send('go', { to: 'fipa.shop.seller@gate', draft: { performative: 'register' } })
    const { performative, userDefined } = await shop.next()
    assert.deepEqual([performative, userDefined], ['inform', { 'ARE-performative': 'register' }])
    await fromStranger('a@x', 'go@far', 'inform :X-ARE-performative register')
    assert.equal(JSON.parse((await stranger.next()).content as string).kqml, '(register)')
  })

  it('tells an outside sender that there is no such agent', async () => {
    await fromStranger('alice@x', 'nobody@far', 'request :reply-with r :conversation-id c')
    const { performative, sender, inReplyTo, conversationId, content } = await stranger.next()
    assert.deepEqual(
      [performative, sender!.name, inReplyTo, conversationId],
      ['failure', 'ams@gate', 'r', 'c'],
    )
    assert.match(content as string, /MTS-error \(agent-identifier :name nobody@far.*no agent/)
  })

  it('posts nowhere for an unknown platform, too low a level, or a peer that is no gateway', async () => {
    const reasons = {
      'fipa.elsewhere.bob@gate': /knows no FIPA platform elsewhere/,
      'fipa.vault.bob@gate': /needs the level owner/,
      'fipa.shop.bob@far': /far is no FIPA gateway/,
    }
    for (const [receiver, reason] of Object.entries(reasons)) {
      const { performative, content } = await askOutside(receiver)
      assert.deepEqual([performative, content.content.arrived], ['failure', 'no'])
      assert.match(content.content.reason, reason)
    }
    assert.deepEqual(shop.inbox, [])
  })

  it('reports an error status, and follows no redirect', async () => {
    const redirect = `307 Elsewhere\r\nLocation: ${stranger.url}`
    const usual = shop.answer
    for (const [status, arrived] of [
      ['500 Error', 'unconfirmed'],
      [redirect, 'no'],
    ]) {
      shop.answer = `HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`
      assert.equal((await askOutside('fipa.shop.bob@gate')).content.content.arrived, arrived)
      await shop.next()
    }
    shop.answer = usual
    assert.deepEqual([shop.inbox, stranger.inbox], [[], []])
  })

  it('refuses bad requests, and says why', async () => {
    const refusals = [
      [400, /line 1, column 9: There is no "contnet"/, 'go@far', 'inform :contnet a'],
      [400, /ontology: Too big/, 'go@far', `inform :ontology ${'o'.repeat(2000)}`],
      [400, /not the name of an ARE agent/, 'fipa.shop.seller@gate', 'inform'],
      [400, /not the name of an ARE agent/, 'HAD@gate', 'inform'],
      [403, /Web pages/, 'go@far', 'inform', { Origin: stranger.url }],
      [413, /over 1 MiB/, 'go@far', `inform :content ${'c'.repeat(1 << 20)}`],
    ] as const
    for (const [status, reason, to, rest, headers] of refusals) {
      const response = await fromStranger('alice@x', to, rest, headers)
      assert.equal(response.status, status)
      assert.match(response.text, reason)
    }
  })

  it('slows a source that has used up its allowance', async () => {
    const bulk = `inform) ${'c'.repeat(1_000_000)}`
    let status = 400
    for (let sent = 0; sent < 200 && status === 400; sent += 8) {
      const posts = Array.from({ length: 8 }, () => fromStranger('a@x', 'a@nowhere', bulk))
      status = Math.max(...(await Promise.all(posts)).map(response => response.status))
    }
    assert.equal(status, 429)
  })
})
