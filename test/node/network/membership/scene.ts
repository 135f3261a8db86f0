import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { newSeed, peerSigner } from '../../../../crypto/keys.ts'
import type { Offer } from '../../../../node/network/membership/invitations.ts'
import { type Mesh, type MeshOptions, openMesh } from '../../../../node/network/mesh.ts'
import { systemClock } from '../../../../node/platform/clock.ts'
import { openLevelDisk } from '../../../../node/platform/store/level-disk.ts'
import { Store } from '../../../../node/platform/store/store.ts'

export async function until(what: string, holds: () => unknown): Promise<void> {
  const deadline = Date.now() + 45_000
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `Gave up waiting until ${what}`)
    await sleep(10)
  }
}

/** A peer on loopback, with a real store, that records what its network tells it. */
export class TestPeer {
  readonly folder = mkdtempSync(join(tmpdir(), 'are-mesh-'))
  readonly seed = newSeed()
  readonly key = peerSigner(this.seed).publicKey
  readonly owner = peerSigner(newSeed())
  readonly events: string[] = []
  readonly frames: { from: string; channel: string; bytes: Buffer }[] = []
  readonly logged: { level: string; message: string; reason?: string; peer?: string }[] = []
  onFrame: ((bytes: Uint8Array) => void) | undefined
  clockOffsetMs = 0
  listen = ['/ip4/127.0.0.1/tcp/0']
  mesh!: Mesh
  store: Store | undefined

  constructor(readonly name: string) {}

  async open(options: Partial<MeshOptions> = {}): Promise<this> {
    const clock = { ...systemClock, now: () => Date.now() + this.clockOffsetMs }
    const write = (level: string) => (fields: object, message: string) =>
      this.logged.push({ ...fields, level, message })
    this.store ??= new Store(await openLevelDisk(this.folder), clock)
    this.mesh = await openMesh({
      store: this.store,
      clock,
      log: { debug() {}, info: write('info'), warn: write('warn'), error: write('error') },
      seed: this.seed,
      owner: this.owner,
      name: this.name,
      version: '1.0.0',
      incarnation: 'first',
      witness: { stampOf() {}, async meet() {}, twinFound() {} },
      listen: this.listen,
      mdns: false,
      ...options,
    })
    this.listen = this.mesh.listening()
    this.mesh.reportTo(({ kind, ...incident }) => write(kind)(incident, 'audit'))
    const nameOf = (key: string) => this.mesh.members.ever(key)!.name
    this.mesh.network.listen({
      up: peer => this.events.push(`up ${nameOf(peer)}`),
      down: peer => this.events.push(`down ${nameOf(peer)}`),
      frame: (peer, channel, bytes) => {
        this.onFrame?.(bytes)
        this.frames.push({ from: nameOf(peer), channel, bytes: Buffer.from(bytes) })
      },
    })
    return this
  }

  async start(options: Partial<MeshOptions> = {}): Promise<this> {
    await this.open(options)
    await this.mesh.connect()
    return this
  }

  async stop(): Promise<void> {
    await this.mesh?.stop()
    await this.store?.close()
    this.store = undefined
  }

  async token(offer: Offer = {}): Promise<string> {
    return (await this.mesh.invite(offer)).token
  }

  /** The reasons that it has reported for the audit record. */
  audit(): string[] {
    return this.logged.flatMap(({ message, reason }) => (message === 'audit' ? [reason!] : []))
  }

  /** Waits until these, and no others, are the members that it knows besides itself. */
  knows(...names: string[]): Promise<void> {
    const known = () => this.mesh.peers().map(peer => peer.name)
    return until(`${this.name} knows ${names}`, () => known().join() === names.join())
  }

  async learns(why: RegExp): Promise<void> {
    await until(`${this.name} is out`, () => why.test(this.mesh.standing().exclusion ?? ''))
  }

  connected(): string[] {
    return this.mesh.peers().flatMap(peer => (peer.connected ? [peer.name] : []))
  }

  /** Sends until a frame gets through, as the core does after each `up`. */
  async reaches(other: TestPeer): Promise<void> {
    const bytes = Buffer.from(newSeed())
    await until(`${this.name} reaches ${other.name}`, () => {
      this.mesh.network.send(other.key, 'calls', bytes)
      return other.frames.some(frame => frame.bytes.equals(bytes))
    })
  }
}

/** Call inside `describe`: it stops and removes each test's peers. */
export function useScene() {
  const peers: TestPeer[] = []
  afterEach(async () => {
    for (const peer of peers.splice(0)) {
      await peer.stop()
      rmSync(peer.folder, { recursive: true })
    }
  })
  const peer = (name: string) => {
    peers.push(new TestPeer(name))
    return peers.at(-1)!
  }
  async function network<Name extends string>(first: Name, ...rest: Name[]) {
    const founder = await peer(first).start()
    const members = { [first]: founder }
    for (const name of rest) members[name] = await peer(name).start({ join: await founder.token() })
    return members as Record<Name, TestPeer>
  }
  return { peer, network }
}
