import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { restoreBackup } from '../../../../node/home/backup.ts'
import { homeAt } from '../../../../node/home/layout.ts'
import {
  connected,
  eventually,
  Lab,
  onLoopback,
  type PeerProcess,
} from '../../../end-to-end/processes.ts'

describe('settings, shares and own services on real peers', () => {
  let lab: Lab
  let a: PeerProcess
  let b: PeerProcess
  const grep = async (args: object) => a.result(await a.launch('examples/grep-logs.ts', { args }))
  const searched = async () =>
    (await grep({ contains: 'ERROR' })).filter(row => row.value).map(row => row.peer)
  const editByHand = (edit: (text: string) => string) => {
    const file = join(b.home, 'config.jsonc')
    writeFileSync(file, edit(readFileSync(file, 'utf8')))
  }

  before(async () => {
    lab = new Lab()
    ;[a] = await lab.network('a')
    const { token } = await a.client.call('invite', {})
    const service = ['--service', 'examples/disk-space/service.ts']
    b = await lab.peer('b').up('--name', 'b', '--join', token, ...service, ...onLoopback)
    await connected([a, b])
    lab.file('a-logs/app.log', 'fine\r\nERROR at a')
    // More than the sandbox's memory.
    lab.file('b-logs/big.log', `${`${'fine '.repeat(19)}\n`.repeat(750_000)}ERROR at the end\n`)
    lab.file('b-logs/old.log.gz', gzipSync('ERROR packed\n'))
    for (let at = 0; at < 10; at++) lab.file(`b-logs/web/${at}.log`, at === 9 ? 'error 9\n' : '')
  })
  after(async () => {
    await lab.close()
    assert.deepEqual([...a.errors, ...b.errors], [])
  })

  it('greps the shared logs of every peer, and names a peer that shares none', async () => {
    await b.json('share', 'logs', lab.path('b-logs'))
    lab.file('b-logs/torn.log.gz', gzipSync('ERROR torn\n').subarray(0, 15))
    const [atA, { value: atB }] = await grep({ contains: 'error', ignoreCase: true })
    assert.match(atA.error.message, /"logs"/)
    assert.deepEqual(atB.matches, [
      { path: 'big.log', number: 750_001, text: 'ERROR at the end' },
      { path: 'old.log.gz', number: 1, text: 'ERROR packed' },
      { path: 'web/9.log', number: 1, text: 'error 9' },
    ])
    assert.deepEqual([atB.unread.map(({ path }) => path), atB.isCut], [['torn.log.gz'], false])
    await a.client.call('share', { name: 'logs', folder: lab.path('a-logs') })
    const rows = await grep({ pattern: '^ERROR|^fine fine', limit: 2 })
    assert.deepEqual(rows[0].value.matches, [{ path: 'app.log', number: 2, text: 'ERROR at a' }])
    assert.deepEqual([rows[1].value.matches.length, rows[1].value.isCut], [2, true])
  })

  it("serves an operator's own reads and jobs", async () => {
    const agent = await a.launch('examples/disk-space/agent.ts', { args: { seconds: 0 } })
    const findings = await a.result(agent)
    assert.match(findings.a.error, /a has no service "disks"/)
    assert.ok(findings.b.freeBytes > 0 && Number.isInteger(findings.b.changeBytes))
  })

  it('takes an edit by hand with no command, and keeps it while the file is broken', async () => {
    const logged = b.log.length
    editByHand(text => text.replace(/(b-logs", "level": )"member"/, '$1"owner" /* mine */'))
    await eventually('the edit to be noticed', () =>
      b.log.includes('settings have changed', logged),
    )
    editByHand(text => `${text}oops`)
    await b.refuses(1, /config.jsonc:\d+:1: .*last good settings hold/, 'status')
    const { findings } = await b.client.call('doctor', {})
    assert.ok(findings.some(({ topic, level }) => topic === 'config' && level === 'problem'))
    assert.deepEqual(await searched(), ['a'])
    editByHand(text => text.replace(/oops$/, ''))
    assert.equal((await b.client.call('status', {})).problem, undefined)
  })

  it('changes settings by command, and warns of those that have no effect', async () => {
    const config = (input: object) => b.client.call('config', input)
    assert.equal((await b.json('config', 'credits.guest.agents', '7')).value, 7)
    assert.equal((await config({ key: 'credits.guest', unset: true })).warnings.length, 0)
    assert.equal((await config({ key: 'credits.guest.agents' })).value, 200)
    const { warnings } = await config({ key: 'access.services.files.line', value: 'owner' })
    assert.match(String(warnings), /names files.line, which this peer lacks/)
    await config({ key: 'access.services.disks', value: 'guest' })
    const { services } = await b.client.call('access', {})
    assert.deepEqual(services.at(-1), {
      service: 'disks',
      method: 'watch',
      level: 'guest',
      price: 10,
    })
    await assert.rejects(config({ key: 'credit' }), /no setting credit. The file has: access/)
    await assert.rejects(b.client.call('share', { name: 'x', folder: b.home }), /never shared/)
    const again = await b.client.call('share', { name: 'logs', folder: lab.path('a-logs') })
    assert.equal(again.level, 'owner')
    await a.client.call('unshare', { name: 'logs' })
    assert.deepEqual(await a.client.call('shares', {}), [])
  })

  it("gives the level owner by the owner's key, and other levels by the peer's name", async () => {
    const levels = async () => (await b.client.call('config', { key: 'access.levels' })).value
    const { members } = await b.json('access', 'a', 'owner')
    assert.deepEqual(await levels(), { [members[0].owner]: 'owner' })
    assert.deepEqual(await searched(), ['b'])
    const [demoted] = (await b.client.call('access', { peer: 'A', level: 'guest' })).members
    assert.deepEqual([demoted?.level, demoted?.why], ['guest', 'access.levels, by the name a'])
    assert.deepEqual(await searched(), [])
    assert.deepEqual(await levels(), { a: 'guest' })
    await b.client.call('access', { peer: 'a', unset: true })
    assert.deepEqual(await levels(), {})
    const audited = (await b.client.call('audit', {})).flatMap(
      ({ reason }) => /^The level of a here was changed (.*)\.$/.exec(reason)?.[1] ?? [],
    )
    const changes = ['from member to owner', 'from owner to guest', 'from guest to member']
    assert.deepEqual(audited.slice(-3), changes)
    await assert.rejects(b.client.call('access', { peer: 'b', level: 'guest' }), /always owner/)
  })

  it('backs up the file with its comments, and does not start on a broken one', async () => {
    await b.client.call('backup', { file: lab.path('b.backup') })
    const copy = lab.peer('b')
    await restoreBackup(lab.path('b.backup'), homeAt(copy.home), [])
    const file = join(copy.home, 'config.jsonc')
    assert.match(readFileSync(file, 'utf8'), /"owner" \/\* mine \*\//)
    writeFileSync(file, '{\n  "share": {}\n}')
    await copy.refuses(1, /config.jsonc:2:3: There is no setting share\./, 'up', ...onLoopback)
  })
})
