import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import fc from 'fast-check'
import { connected, eventually, type PeerProcess } from '../../../../end-to-end/processes.ts'
import { useLab } from '../../../../end-to-end/scene.ts'
import { Project } from '../npm-project.ts'
import { RegistryClient } from './registry-client.ts'

const seed = Number(process.env.SEED ?? 17)

describe("a team's package, on real peers", () => {
  const lab = useLab()
  let peers: PeerProcess[]
  const npm = async (peer: PeerProcess) =>
    new RegistryClient(peer.ready.api, (await peer.client.call('npm-config', {})).token)

  before(async () => {
    peers = await lab.network('a', 'b', 'c')
  })

  it('is deprecated and unpublished by the real npm, with one outcome at every peer', async () => {
    const [a, b, c] = peers
    const name = '@acme/stove'
    for (const version of ['1.0.0', '1.1.0', '2.0.0']) await (await npm(b)).publish(name, version)
    const [author, user] = [await new Project(lab).use(b), await new Project(lab).use(c)]
    await author.npm('deprecate', `${name}@1`, 'Use 2')
    await author.npm('deprecate', `${name}@1.0.0`, '')
    assert.match((await user.npm('install', `${name}@1.1.0`)).stderr, /deprecated .*Use 2/)
    await user.npmFails(/E403.*published by b/s, 'unpublish', `${name}@2.0.0`)
    await author.npm('unpublish', `${name}@2.0.0`)
    const { versions, 'dist-tags': tags } = await (await npm(a)).read(name)
    assert.deepEqual(
      Object.values(versions).map((it: any) => it.deprecated),
      [undefined, 'Use 2'],
    )
    assert.deepEqual(tags, { latest: '1.1.0' })
    await author.npm('unpublish', name, '--force')
    for (const peer of peers) assert.deepEqual(await peer.client.call('list', {}), [])
    assert.deepEqual(
      (await a.json('claim')).map(it => [it.name, it.standing]),
      [[name, 'team']],
    )
  })

  it(`installs once acknowledged, whichever peer is killed and when (seed ${seed})`, async function () {
    this.timeout(600_000)
    const acknowledged = new Map<string, { integrity: string; tag: string }>()
    // Several pieces, so that a copy can be cut short.
    const publish = async (peer: RegistryClient, version: string) => {
      const tag = `round-${version}`
      const outcome = await peer
        .publish('pot', version, randomBytes(1_200_000), tag)
        .catch(() => undefined)
      if (outcome?.status === 201) acknowledged.set(version, { integrity: outcome.integrity, tag })
      return outcome?.status
    }
    async function check(running: PeerProcess[], newest = Number.POSITIVE_INFINITY) {
      const clients = await Promise.all(running.map(npm))
      for (const client of clients)
        for (const { integrity, tag } of [...acknowledged.values()].slice(-newest))
          assert.equal(await client.install('pot', tag), integrity)
      // One that was not acknowledged is there whole, or not at all.
      const packuments = await eventually('one catalogue', async () => {
        const all = await Promise.all(clients.map(client => client.read('pot')))
        const tags = all.map(it => Object.entries(it['dist-tags']).sort().join())
        return new Set(tags).size === 1 && all
      })
      const unacknowledged = Object.keys(packuments[0].versions).filter(it => !acknowledged.has(it))
      for (const version of unacknowledged) {
        const got = await Promise.all(clients.map(it => it.install('pot', `round-${version}`)))
        assert.equal(new Set(got).size, 1)
      }
    }

    await publish(await npm(peers[0]), '0.0.0')
    const filesAt = (peer: PeerProcess, folder: string, ending: string) =>
      existsSync(join(peer.home, folder))
        ? readdirSync(join(peer.home, folder)).filter(file => file.endsWith(ending)).length
        : 0
    const shelved = (peer: PeerProcess) => filesAt(peer, 'warehouse/tarballs', '.tgz')
    // Each changes at one step of a publish. A timer alone would miss the short ones on a busy machine.
    const steps: Record<string, (publisher: PeerProcess, holder: PeerProcess) => number> = {
      read: publisher => filesAt(publisher, 'warehouse/tarballs', '.draft'),
      shelved,
      copying: (_, holder) => filesAt(holder, 'downloads', '.part'),
      copied: (_, holder) => shelved(holder),
      acknowledged: () => acknowledged.size,
    }
    const chances = fc.record({ at: fc.nat(2), other: fc.constantFrom(1, 2), lateMs: fc.nat(20) })
    const rounds = [...Object.keys(steps), 'copied', 'shelved', 'copying', 'copied']
    for (const [index, { at, other, lateMs }] of fc
      .sample(fc.noBias(chances), { seed, numRuns: rounds.length })
      .entries()) {
      const version = `1.${index}.0`
      const [publisher, holder] = [peers[at], peers[(at + other) % 3]]
      const victim = index < 6 ? publisher : holder
      const survivors = peers.filter(peer => peer !== victim)
      const progress = () => steps[rounds[index]](publisher, holder)
      const before = progress()
      let isOver = false
      const publishing = publish(await npm(publisher), version).finally(() => {
        isOver = true
      })
      while (!isOver && progress() <= before) await setTimeout(1)
      await setTimeout(lateMs)
      await victim.kill()
      const status = await publishing
      if (victim === holder) assert.equal(status, 201)
      // Other files under that number are acknowledged only if the first can never come back.
      if (status !== 201)
        assert.ok([201, 409].includes((await publish(await npm(survivors[0]), version))!))
      await check(survivors, 2)
      await victim.up()
      await connected(peers)
      await check(peers, 2)
    }

    await eventually('three copies of each', async () => {
      const { versions } = await peers[0].client.call('info', { name: 'pot' })
      return versions.every(it => it.peers.length === 3)
    })
    await peers[0].kill()
    await check(peers.slice(1))
    for (const peer of peers) assert.deepEqual(peer.errors, [])
  })
})
