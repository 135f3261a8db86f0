import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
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
    const startedAt = performance.now()
    assert.equal(await publish(await npm(peers[0]), '0.0.1'), 201)
    const publishMs = performance.now() - startedAt
    const round = fc.record({
      at: fc.nat(2),
      victim: fc.constantFrom(0, 0, 1, 2),
      jitter: fc.nat(99),
    })
    const rounds = fc.sample(fc.noBias(round), { seed, numRuns: 10 })
    for (const [index, { at, victim: offset, jitter }] of rounds.entries()) {
      const version = `1.${index}.0`
      const victim = peers[(at + offset) % 3]
      const survivors = peers.filter(peer => peer !== victim)
      const publishing = publish(await npm(peers[at]), version)
      // The rounds sweep from the start of a publish to past its end.
      await setTimeout((1.3 * publishMs * (index + jitter / 100)) / rounds.length)
      await victim.kill()
      const status = await publishing
      if (offset > 0) assert.equal(status, 201)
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
