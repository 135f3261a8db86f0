import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { rmSync } from 'node:fs'
import { pino } from 'pino'
import { packages } from '../../../../../node/apps/packages/app.ts'
import type { PackagesParts } from '../../../../../node/apps/packages/parts.ts'
import { warehouseLimits } from '../../../../../node/apps/packages/warehouse/limits.ts'
import { perform } from '../../../../../node/doors/api/operations.ts'
import { type OpenPeer, openPeer } from '../../../../../node/peer.ts'
import { eventually } from '../../../../end-to-end/processes.ts'
import { Workshop } from './scene.ts'

/** Whole peers in this process, over loopback, so that a test can watch their calls. */
export class Team extends Workshop {
  readonly peers: Record<string, OpenPeer & PackagesParts> = {}
  readonly errors: string[] = []
  private made = 0

  /** Starts a peer again, or lets a new one join. */
  async up(name: string, invitation?: { by: string; level?: string }) {
    const join = invitation && (await this.at(invitation.by, 'invite', invitation)).token
    const log = pino({ level: 'error' }, { write: line => this.errors.push(line) })
    const options = { name, join, home: this.path(`home-${name}`), mdns: false }
    const peer = await openPeer({ ...options, listen: ['/ip4/127.0.0.1/tcp/0'] }, log)
    this.peers[name] = { ...peer, ...peer.apps.partsOf(packages) }
    await this.settled()
  }

  async down(name: string) {
    const peer = this.peers[name]
    delete this.peers[name]
    await peer.stop()
    await peer.closed
    await this.settled()
  }

  at(peer: string, operation: any, input: any = {}, caller: any = {}): Promise<any> {
    return perform(this.peers[peer], operation, input, caller)
  }

  /** Adds an original tarball, and returns its file. `bytes` of noise give it a size. */
  async add(peer: string, manifest: object, { text = '', bytes = 0, replace = false } = {}) {
    const file = this.tarball(`tarballs/${++this.made}.tgz`, manifest, [
      { path: 'package/README.md', body: text },
      { path: 'package/noise', body: randomBytes(bytes) },
    ])
    assert.deepEqual((await this.at(peer, 'add', { paths: [file], replace })).skipped, [])
    return file
  }

  get(peer: string, name: string, more: object = {}) {
    return this.at(peer, 'get', { name, out: this.path(`out/${++this.made}`), ...more })
  }

  /** As `name@version keeping`. */
  async held(peer: string) {
    return (await this.at(peer, 'list')).map(it => `${it.name}@${it.version} ${it.keeping}`)
  }

  set(peer: string, key: string, value: unknown) {
    return this.at(peer, 'config', { key: `warehouse.${key}`, value })
  }

  /** Leaves the peers as new. */
  async clear() {
    for (const peer of Object.keys(this.peers)) {
      for (const { path } of await this.at(peer, 'watches'))
        await this.at(peer, 'unwatch', { path })
      for (const { name, version, by } of await this.at(peer, 'pins'))
        if (by === peer) await this.at(peer, 'unpin', { name, version })
      for (const { name } of this.peers[peer].warehouse.list())
        this.peers[peer].warehouse.remove(name)
      await this.at(peer, 'config', { key: 'warehouse', unset: true })
      await this.peers[peer].sync.tellEveryone()
      await this.peers[peer].news.announce()
    }
  }

  async end() {
    await Promise.all(Object.values(this.peers).map(peer => peer.stop().then(() => peer.closed)))
    rmSync(this.root, { recursive: true })
  }

  private settled() {
    const peers = Object.values(this.peers)
    const seesAll = ({ mesh }) =>
      mesh.peers().filter(it => it.connected).length === peers.length - 1
    return eventually('the peers to see each other', () => peers.every(seesAll))
  }
}

/** A team for the present suite, with some limits lowered. It fails if a peer logs an error. */
export function useTeam(
  [founder, ...others]: string[],
  limits: object = {},
  { isCleared = true } = {},
): () => Team {
  const usual = { ...warehouseLimits }
  let team: Team
  before(async () => {
    Object.assign(warehouseLimits, limits)
    team = new Team()
    await team.up(founder)
    for (const name of others) await team.up(name, { by: founder })
  })
  if (isCleared) afterEach(() => team.clear())
  after(async () => {
    await team.end()
    Object.assign(warehouseLimits, usual)
    assert.deepEqual(team.errors, [])
  })
  return () => team
}
