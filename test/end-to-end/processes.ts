// Real `are` processes, as a user runs them. Tests and benchmarks share this.
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { Client } from '../../node/doors/cli/client.ts'
import { homeAt } from '../../node/home/layout.ts'
import { distFile } from '../../node/platform/sandbox/dist-file.ts'

export const onLoopback = ['--listen', '/ip4/127.0.0.1/tcp/0', '--no-mdns']

export interface Ran {
  status: number | null
  stdout: string
  stderr: string
}

export class PeerProcess {
  /** Calls the API directly, which is much quicker than starting a command. */
  readonly client: Client
  ready = { name: '', peerId: '', addresses: [] as string[], api: '', pid: 0 }
  /** All that the peer has written to standard error. */
  log = ''
  private child: ChildProcess | undefined

  /** `prefix` runs it in a network namespace. */
  constructor(
    readonly name: string,
    readonly home: string,
    private readonly prefix: string[] = [],
  ) {
    this.client = new Client(homeAt(home))
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null
  }

  /** With no flags it is a restart, which relies on what the peer remembers. */
  async up(...flags: string[]): Promise<this> {
    const child = this.spawn(['up', '--json', ...flags])
    this.child = child
    child.stderr?.on('data', chunk => {
      this.log += chunk
    })
    for await (const line of createInterface({ input: child.stdout! })) {
      this.ready = JSON.parse(line)
      if (this.ready.pid) return this
    }
    throw new Error(`${this.name} did not start: ${this.log}`)
  }

  /** Returns the exit status. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null | undefined> {
    if (this.isRunning && this.child?.kill(signal)) await once(this.child, 'exit')
    return this.child?.exitCode
  }

  spawn(args: string[]): ChildProcess {
    const [command, ...rest] = [
      ...this.prefix,
      process.execPath,
      distFile('are.js'),
      '--home',
      this.home,
      ...args,
    ]
    return spawn(command!, rest, { stdio: ['ignore', 'pipe', 'pipe'] })
  }

  async are(...args: string[]): Promise<Ran> {
    const child = this.spawn(args)
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout!),
      text(child.stderr!),
      once(child, 'exit'),
    ])
    return { status, stdout, stderr }
  }

  /** Runs a command that must succeed, and returns its JSON. */
  async json(...args: string[]): Promise<any> {
    const { status, stdout, stderr } = await this.are(...args, '--json')
    if (status !== 0) throw new Error(`are ${args.join(' ')} ended with ${status}: ${stderr}`)
    return JSON.parse(stdout)
  }
}

/** A temporary folder, and the peers that live in it. */
export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), 'are-lab-'))
  private readonly peers: PeerProcess[] = []

  peer(name: string, prefix?: string[]): PeerProcess {
    const peer = new PeerProcess(name, join(this.folder, `home-${this.peers.length}`), prefix)
    this.peers.push(peer)
    return peer
  }

  /** Peers on loopback, each connected to all the others. */
  async network<const Names extends string[]>(
    ...names: Names
  ): Promise<{ [At in keyof Names]: PeerProcess }> {
    const peers = names.map(name => this.peer(name))
    const [founder, ...others] = peers as [PeerProcess, ...PeerProcess[]]
    await founder.up('--name', founder.name, ...onLoopback)
    const join = async (peer: PeerProcess): Promise<unknown> => {
      const { token } = await founder.client.call('invite', {})
      return peer.up('--name', peer.name, '--join', token, ...onLoopback)
    }
    await Promise.all(others.map(join))
    await connected(peers)
    return peers as { [At in keyof Names]: PeerProcess }
  }

  file(name: string, content: string | Uint8Array): string {
    const path = join(this.folder, name)
    writeFileSync(path, content)
    return path
  }

  async close(): Promise<void> {
    await Promise.all(this.peers.map(peer => peer.kill()))
    rmSync(this.folder, { recursive: true, force: true })
  }
}

export async function connected(peers: PeerProcess[]): Promise<void> {
  for (const peer of peers) {
    await eventually(`${peer.name} to see the others`, async () => {
      const seen = (await peer.client.call('peers', {})).filter(other => other.connected)
      return peers.every(other => other === peer || seen.some(({ name }) => name === other.name))
    })
  }
}

/** Returns the first truthy value. */
export async function eventually<T>(
  what: string,
  look: () => Promise<T> | T,
  patienceMs = 45_000,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + patienceMs
  for (;;) {
    const value = await look()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}`)
    await setTimeout(50)
  }
}
