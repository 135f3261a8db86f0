import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { create, extract } from 'tar'
import { hashOf } from '../../../crypto/hash.ts'
import { apps } from '../../../node/apps/index.ts'
import { verifyBackup } from '../../../node/home/backup.ts'
import { storeLimits } from '../../../node/limits.ts'
import { onLoopback, type PeerProcess } from '../../end-to-end/processes.ts'
import { puppetFile, useLab } from '../../end-to-end/scene.ts'
import { Random } from '../../simulation/world/random.ts'
import { fileEndingIn, filesIn, flipBit } from '../platform/store/damage-scene.ts'

/** It stays a well-formed key. */
function changeKey(file: string): void {
  const text = fs.readFileSync(file, 'utf8')
  fs.writeFileSync(file, (text[0] === 'A' ? 'B' : 'A') + text.slice(1))
}

describe('a peer with agents, a package and a knowledge base', () => {
  const lab = useLab(/is damaged/)
  const tarballs = (home: string) => join(home, 'warehouse/tarballs')
  const inStore = (home: string, ending: string) => fileEndingIn(join(home, 'store'), ending)
  let sound: PeerProcess
  let agent: string
  let backup: string

  before(async () => {
    sound = await lab.peer('a').up('--name', 'a', ...onLoopback)
    agent = await sound.launch(puppetFile)
    await sound.ask(agent, { note: 'in a table' })
    await sound.json('add', lab.package('pad', { name: 'pad' }))
    await sound.json('kb', 'load', 'pets', lab.file('pets.ttl', '<urn:a> <urn:b> <urn:c> .'))
    await sound.kill()
    await sound.up()
    await sound.ask(agent, { note: 'in the log' })
    backup = lab.path('a.are')
    await sound.json('backup', backup)
    await sound.kill()
  })

  const copy = (): PeerProcess => {
    const peer = lab.peer('a')
    fs.cpSync(sound.home, peer.home, { recursive: true })
    return peer
  }

  const harms: [RegExp, (home: string) => void][] = [
    [/CURRENT is missing/, home => fs.rmSync(inStore(home, 'CURRENT'))],
    [/the folder is missing/, home => fs.rmSync(join(home, 'store'), { recursive: true })],
    [
      /its files are missing/,
      home => {
        fs.rmSync(join(home, 'store'), { recursive: true })
        fs.mkdirSync(join(home, 'store'))
      },
    ],
    [/\.log fails its checksum/, home => flipBit(inStore(home, '.log'), 20)],
    [/acknowledged are missing/, home => fs.truncateSync(inStore(home, '.log'), 20)],
    [/\.ldb fails its checksum/, home => flipBit(inStore(home, '.ldb'), 200)],
    [/peer\.key is damaged/, home => changeKey(join(home, 'peer.key'))],
    [/owner\.key is damaged/, home => changeKey(join(home, 'owner.key'))],
  ]
  for (const [finding, harm] of harms) {
    it(`says "${finding.source.replace('\\', '')}" and the way back, and deletes nothing`, async () => {
      const peer = copy()
      harm(peer.home)
      const { stderr } = await peer.refuses(1, finding, 'up')
      assert.match(stderr, /backup/)
      await peer.refuses(1, finding, 'status')
      const doctor = await peer.are('doctor', '--json')
      assert.equal(doctor.status, 1)
      assert.match(JSON.parse(doctor.stdout).findings[0].message, finding)
      assert.deepEqual(filesIn(tarballs(peer.home)), filesIn(tarballs(sound.home)))
    })
  }

  it("starts again once its owner's key is imported in place of a damaged one", async () => {
    const peer = copy()
    changeKey(join(peer.home, 'owner.key'))
    await peer.refuses(1, /owner\.key is damaged/, 'up')
    await peer.refuses(1, /has its owner already/, 'owner', 'import', join(peer.home, 'peer.key'))
    await peer.json('owner', 'import', join(sound.home, 'owner.key'))
    await peer.up()
    assert.deepEqual((await peer.ask(agent, {})).notes, ['in a table', 'in the log'])
    await peer.json('down')
    await peer.refuses(1, /No peer is running/, 'status')
  })

  it('stops working when it finds damage while it runs, and says so until it is restored', async () => {
    const peer = await copy().up()
    flipBit(inStore(peer.home, '.ldb'), 200)
    await setTimeout(storeLimits.tableLookMs)
    const finding = /\.ldb fails its checksum/
    await assert.rejects(peer.ask(agent, { note: 'later' }), finding)
    await peer.refuses(1, finding, 'backup', lab.path('late.are'))
    await peer.refuses(1, finding, 'status')
    assert.match((await peer.client.call('doctor', {})).findings[0].message, finding)
    await peer.json('down')
    assert.equal(await peer.exited(), 0)
    await peer.refuses(1, finding, 'up')
    assert.deepEqual(filesIn(tarballs(peer.home)), filesIn(tarballs(sound.home)))
  })

  it('is told by `doctor` to make a backup while it can, if its log is damaged as it runs', async () => {
    const peer = await copy().up()
    flipBit(inStore(peer.home, '.log'), 20)
    const [{ message }] = (await peer.client.call('doctor', {})).findings
    assert.match(message, /\.log fails its checksum.*are backup/)
    await peer.json('backup', lab.path('rescued.are'))
    await peer.kill()
    const fresh = lab.peer('fresh')
    await fresh.json('restore', lab.path('rescued.are'))
    await fresh.up()
    assert.deepEqual((await fresh.ask(agent, {})).notes, ['in a table', 'in the log'])
  })

  it('writes no backup of a damaged key, tarball or base', async () => {
    const peer = await copy().up()
    const file = lab.path('never.are')
    flipBit(fileEndingIn(tarballs(peer.home), '.tgz'), 30)
    fs.rmSync(fileEndingIn(join(peer.home, 'knowledge'), '.graph'))
    await peer.refuses(1, /pad@1\.0\.0 is damaged.*\n.*"pets" is missing/, 'backup', file)
    changeKey(join(peer.home, 'peer.key'))
    await peer.refuses(1, /peer\.key is damaged/, 'backup', file)
    assert.equal(fs.existsSync(file), false)
  })

  describe('has a backup that', () => {
    const repacked = (harm: (home: string) => void): string => {
      const cwd = fs.mkdtempSync(lab.path('unpacked-'))
      extract({ file: backup, cwd, sync: true })
      harm(cwd)
      create({ file: `${cwd}.are`, cwd, gzip: true, sync: true }, fs.readdirSync(cwd))
      return `${cwd}.are`
    }

    it('is verified with no peer and no home', async () => {
      const nobody = lab.peer('nobody')
      const { name, records } = await nobody.json('backup', '--verify', backup)
      assert.deepEqual([name, records > 10, fs.existsSync(nobody.home)], ['a', true, false])
    })

    it('is refused with any bit of its contents flipped, or any end cut off', async () => {
      const [random, file, whole] = [new Random(1), lab.path('x.are'), fs.readFileSync(backup)]
      const places = [1, 4, 5, 8, 9, 12, 40].map(back => whole.length - back)
      while (places.length < 60) places.push(Math.floor(random.between(10, whole.length - 1)))
      for (const at of places) {
        fs.writeFileSync(file, whole.subarray(0, at))
        await assert.rejects(verifyBackup(file, apps), /is not a whole backup/, `cut at ${at}`)
        fs.writeFileSync(file, whole)
        flipBit(file, at)
        const outcome = await verifyBackup(file, apps).catch(error => error)
        // Some bits of a compressed stream, such as padding, mean nothing.
        if (outcome instanceof Error) assert.match(outcome.message, /is not a whole backup/)
        else assert.deepEqual(gunzipSync(fs.readFileSync(file)), gunzipSync(whole), `at ${at}`)
      }
    })

    it('is refused when it was packed from damaged parts', async () => {
      const deliverable = (home: string) => {
        fs.mkdirSync(join(home, 'deliverables/p1'), { recursive: true })
        fs.writeFileSync(join(home, 'deliverables/p1', hashOf('signed')), 'changed')
      }
      const parts: typeof harms = [
        [/\.ldb fails its checksum/, home => flipBit(inStore(home, '.ldb'), 200)],
        [/\(owner\.key is damaged/, home => changeKey(join(home, 'owner.key'))],
        [/pad@1\.0\.0 is damaged/, home => fs.rmSync(tarballs(home), { recursive: true })],
        [/"pets" is damaged/, home => flipBit(fileEndingIn(join(home, 'knowledge'), '.graph'), 30)],
        [/deliverables\/p1\/\w+ is damaged/, deliverable],
      ]
      const fresh = lab.peer('fresh')
      for (const [finding, harm] of parts) {
        const file = repacked(harm)
        await assert.rejects(verifyBackup(file, apps), finding)
        await fresh.refuses(1, finding, 'restore', file)
        assert.deepEqual(fs.readdirSync(fresh.home), [])
      }
    })

    it('gives back its agents with --salvage, though a tarball in it is damaged', async () => {
      const file = repacked(home => flipBit(fileEndingIn(tarballs(home), '.tgz'), 30))
      const fresh = lab.peer('fresh')
      const { status, stderr } = await fresh.are('restore', '--salvage', file)
      assert.deepEqual([status, /pad@1\.0\.0 is damaged/.test(stderr)], [0, true])
      await fresh.up()
      assert.deepEqual((await fresh.ask(agent, {})).notes, ['in a table', 'in the log'])
    })
  })
})
