import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { bundleAgent } from '../../../../node/doors/bundling/bundle-agent.ts'
import { distFile } from '../../../../node/platform/sandbox/dist-file.ts'
import { PeerProcess } from '../../../end-to-end/processes.ts'
import { agentSource, useLab } from '../../../end-to-end/scene.ts'

describe('are mcp', () => {
  const clients: Client[] = []
  after(() => Promise.all(clients.map(client => client.close())))
  const lab = useLab()
  let a: PeerProcess
  let b: PeerProcess
  let plain: Awaited<ReturnType<typeof assistant>>
  let trusted: typeof plain

  async function assistant({ home }: PeerProcess, ...flags: string[]) {
    const client = new Client({ name: 'test', version: '1.0.0' })
    clients.push(client)
    const args = [distFile('are.js'), '--home', home, 'mcp', ...flags]
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd: lab.folder }),
    )
    const call = async (name: string, input: object) => {
      const { content, isError } = await client.callTool({ name, arguments: input })
      return { text: content[0].text, isError: Boolean(isError) }
    }
    const answer = async (name: string, input = {}) => {
      const { text, isError } = await call(name, input)
      assert.ok(!isError, text)
      return JSON.parse(text)
    }
    const refuses = async (name: string, input: object, reason: RegExp) => {
      const { text, isError } = await call(name, input)
      assert.match(text, reason)
      assert.ok(isError, text)
    }
    return { client, call, answer, refuses }
  }

  before(async () => {
    ;[a, b] = await lab.network('a', 'b')
    const files = {
      'index.js':
        'exports.shout = s => s.toUpperCase() + "!"; exports.mirror = s => [...s].reverse().join("")',
      'README.md': 'Shout or mirror a text.',
    }
    await a.client.call('add', { paths: [lab.tarball('loud', { name: 'loud' }, files)] })
    ;[plain, trusted] = await Promise.all([assistant(a), assistant(a, '--with-grants')])
  })

  it('describes each tool and each argument, and marks those that only read', async () => {
    const { tools } = await plain.client.listTools()
    assert.deepEqual(
      tools.filter(tool => !tool.annotations.readOnlyHint).map(tool => tool.name),
      ['mine', 'run_journey', 'stop_journey'],
    )
    for (const { name, description, inputSchema } of tools) {
      for (const about of [{ description }, ...Object.values(inputSchema.properties)])
        assert.ok(about.description, name)
    }
  })

  it('searches by words and by example, describes a package, mines and lists peers', async () => {
    assert.equal((await plain.answer('search', { words: 'loud' })).results[0].name, 'loud')
    const found = await plain.answer('search', { examples: ['"hi" => "HI!"'] })
    assert.match(JSON.stringify(found.results), /import .*shout/)
    assert.match((await plain.answer('package_details', { name: 'loud' })).readme, /Shout or/)
    const examples = ['"abc" => "CBA!"', '"no" => "ON!"']
    const mined = await plain.answer('mine', { request: 'mirror a text, then shout', examples })
    assert.match(mined.expression, /shout.*mirror/)
    const again = await plain.answer('mining_result', { id: mined.id })
    assert.equal(again.expression, mined.expression)
    const { here, peers } = await plain.answer('peers')
    assert.deepEqual([here, peers[0].name, peers[0].connected], ['a', 'b', true])
  })

  it('tells the assistant what is wrong with a call', async () => {
    await plain.refuses('search', { query: 'loud' }, /query/)
    await plain.refuses('search', { examples: ['"hi"'] }, /=>/)
    await plain.refuses('run_journey', {}, /either `source` or `file`/)
    await plain.refuses('run_journey', { source: 'export default (' }, /^source:1:17: /)
    const source = agentSource('start() { throw new Error("oops") }')
    await plain.refuses('run_journey', { source }, /oops/)
    const lonely = await assistant(new PeerProcess('none', lab.path('none')))
    await lonely.refuses('peers', {}, /No peer is running.*are up/)
  })

  it('reads a result later, cuts a long one, and stops only what it has launched', async () => {
    const members = 'start() { this.log("begun") } onMessage() { this.finish("x".repeat(1e5)) }'
    const input = { source: agentSource(members), waitSeconds: 0.1 }
    const { agent, running } = await plain.answer('run_journey', input)
    assert.equal(running, true)
    await a.client.call('send', { agent })
    assert.match((await plain.call('journey_result', { agent })).text, /x\n\[Cut after 60000 of/)
    const second = { agent: (await plain.answer('run_journey', input)).agent }
    await plain.answer('stop_journey', second)
    await plain.refuses('journey_result', second, /killed/)
    const users = await a.launch(lab.file('users.ts', input.source))
    await plain.refuses('stop_journey', { agent: users }, /not launched in this session/)
  })

  it("imports from the project, but not from the peer's home or from elsewhere", async () => {
    const importing = path =>
      agentSource('start() { this.finish(data) }', `import data from ${JSON.stringify(path)}`)
    const file = path => ({ file: lab.file('reader.ts', importing(path)) })
    const data = lab.file('data.json', '[7]')
    assert.deepEqual((await plain.answer('run_journey', file(data))).result, [7])
    await plain.refuses('run_journey', { source: importing(data) }, /imports no files/)
    symlinkSync(`${a.home}/api.json`, lab.path('link.json'))
    for (const path of [`${a.home}/api.json`, './link.json'])
      await plain.refuses('run_journey', file(path), /is in the peer's home/)
    await plain.refuses('run_journey', file(distFile('are.js')), /is outside/)
  })

  it('runs the journey that its description shows', async () => {
    const { tools } = await plain.client.listTools()
    const [, source] = tools.find(tool => tool.name === 'run_journey').description.split('\n\n')
    const { result } = await plain.answer('run_journey', { source })
    assert.deepEqual(
      result.map(({ peer, value }) => [peer, value.totalBytes > 0]),
      [
        ['a', true],
        ['b', true],
      ],
    )
  })

  it("gives a journey's steps no grant, here or elsewhere, without --with-grants", async () => {
    await Promise.all([a.json('allow', 'exec'), b.json('allow', 'exec', '--to', 'a')])
    const source = `export const echo = host => host.exec('echo', [host.name])
      export default trip => trip.each(['a', 'b'], echo)`
    const refused = (await plain.answer('run_journey', { source })).result
    assert.deepEqual(
      refused.map(row => row.error?.code),
      ['forbidden', 'forbidden'],
    )
    for (const { error } of refused) assert.match(error.message, /launched without grants/)
    const { result } = await trusted.answer('run_journey', { source })
    assert.deepEqual(
      result.map(row => row.value.stdout),
      ['a\n', 'b\n'],
    )
  })

  it('launches without grants for good, unless it was started with --with-grants', async () => {
    const file = lab.file('idle.ts', agentSource('onMessage() {}'))
    const levelOf = async agent => (await a.client.call('inspect', { agent })).level
    const input = { file, waitSeconds: 0.01 }
    const { agent } = await plain.answer('run_journey', input)
    assert.equal(await levelOf(agent), 'member')
    const newer = lab.file('newer.ts', agentSource('static version = 1; onMessage() {}'))
    await a.client.call('upgrade', { agent, ...(await bundleAgent(newer)) })
    await a.client.call('renew', { agent })
    assert.equal(await levelOf(agent), 'member')
    assert.equal(await levelOf((await trusted.answer('run_journey', input)).agent), 'owner')
  })
})
