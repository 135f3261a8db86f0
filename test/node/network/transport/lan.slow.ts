import assert from 'node:assert/strict'
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { createLan, type Lan, type LanHost, needsNamespaces } from '../../../namespaces.ts'
import { until } from '../membership/scene.ts'

const program = fileURLToPath(new URL('lan-peer.ts', import.meta.url))
const everywhere = (port: number) => [`/ip4/0.0.0.0/tcp/${port}`]

class LanPeer {
  readonly process: ChildProcess

  constructor(
    readonly name: string,
    readonly host: LanHost,
  ) {
    const [command, ...args] = [...host.prefix, process.execPath, '--import=tsx', program, name]
    this.process = spawn(command!, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] })
  }

  async ask(command: string, argument?: object): Promise<any> {
    this.process.send({ command, argument })
    const [{ value, error }] = await once(this.process, 'message')
    if (error) throw new Error(error)
    return value
  }

  ip(...lines: string[]): void {
    const [command, ...args] = [...this.host.prefix, 'ip', '-batch', '-']
    execFileSync(command!, args, { input: `${lines.join('\n')}\n` })
  }

  sees(...names: string[]): Promise<void> {
    const holds = async () => (await this.ask('connected')).join() === names.join()
    return until(`${this.name} is connected with [${names}]`, holds)
  }

  finds(pattern: RegExp): Promise<void> {
    return until(`the doctor on ${this.name} finds ${pattern}`, async () =>
      (await this.ask('diagnose')).some((it: any) =>
        pattern.test(`${it.level} ${it.topic}: ${it.message}`),
      ),
    )
  }
}

// The tests tell one story, because starting the three processes takes longer than most of them.
describe('three peers on a LAN', function () {
  this.timeout(120_000)
  this.bail(true)
  let lan: Lan | undefined
  let peers: LanPeer[] = []
  let a: LanPeer
  let b: LanPeer
  let c: LanPeer

  before(async function () {
    needsNamespaces(this)
    lan = createLan(3)
    peers = ['a', 'b', 'c'].map((name, index) => new LanPeer(name, lan!.hosts[index]!))
    ;[a, b, c] = peers as [LanPeer, LanPeer, LanPeer]
    await Promise.all(peers.map(peer => once(peer.process, 'message')))
  })

  after(() => {
    for (const peer of peers) peer.process.kill('SIGKILL')
    lan?.destroy()
  })

  it('joins a host with many addresses, most of them unreachable', async () => {
    // Twenty addresses come before the one that works, and the bridge swallows all that is sent to them.
    const dead = Array.from({ length: 20 }, (_, index) => `10.77.0.${100 + index}`)
    a.ip(...dead.map(address => `address add ${address}/32 dev eth0`))
    lan!.drop('ip daddr 10.77.0.100-10.77.0.119')
    const listen = [...dead, a.host.address].map(address => `/ip4/${address}/tcp/4001`)
    await a.ask('start', { listen })
    await b.ask('start', { listen: everywhere(4001), join: await a.ask('token') })
    assert.deepEqual(await b.ask('connected'), ['a'])
    a.ip(...dead.map(address => `address delete ${address}/32 dev eth0`))
    lan!.heal()
  })

  it('joins through mDNS when the addresses in the token are stale', async () => {
    const join = await a.ask('token')
    await a.ask('stop')
    await a.ask('start', { listen: everywhere(4002), mdns: true })
    await c.ask('start', { listen: everywhere(4002), mdns: true })
    await c.finds(/warning membership: ARE also runs outside this network, at \/ip4\/10.77.0.1\//)
    assert.deepEqual(await c.ask('connected'), [])
    await c.ask('stop')
    await c.ask('start', { mdns: true, join })
    assert.deepEqual(await c.ask('connected'), ['a', 'b'])
  })

  it('find each other by mDNS after all have restarted on other ports and addresses', async () => {
    for (const peer of peers) await peer.ask('stop')
    c.ip('address add 10.77.0.50/16 dev eth0', `address delete ${c.host.address}/24 dev eth0`)
    for (const peer of peers) await peer.ask('start', { listen: everywhere(4003), mdns: true })
    await a.sees('b', 'c')
    await b.sees('a', 'c')
    await a.finds(/ok multicast: mDNS hears/)
  })

  it('notice a silent partition, and reconnect by themselves when it heals', async () => {
    const before = (await a.ask('events')).length
    lan!.partition([2])
    b.ip('address add 10.77.0.60/24 dev eth0')
    await a.sees('b')
    await c.sees()
    await a.finds(/problem firewall: c is not connected: nothing answers at \/ip4\/10.77.0.50\//)
    lan!.heal()
    await a.sees('b', 'c')
    await c.sees('a', 'b')
    assert.deepEqual((await a.ask('events')).slice(before), ['down c', 'up c'])
  })

  it('announce an address that their machine gained while they ran', async () => {
    await b.finds(/ok listening: .*10\.77\.0\.60/)
  })

  it('are told when multicast is blocked', async () => {
    lan!.drop('udp dport 5353')
    await c.ask('stop')
    await c.ask('start', { mdns: true })
    await c.sees('a', 'b')
    await c.finds(/warning multicast: mDNS hears nothing from a, b/)
    lan!.heal()
  })

  it('are told of a firewall that lets mDNS through and drops TCP', async () => {
    await c.ask('stop')
    lan!.drop('tcp dport 4003')
    await c.ask('start', { mdns: true })
    await c.finds(/problem firewall: a .*mDNS hears it.*port 4003/)
  })

  it('leave nothing that keeps their processes alive when they stop', async () => {
    const exits = peers.map(peer => once(peer.process, 'exit'))
    for (const peer of peers) peer.process.disconnect()
    for (const [code] of await Promise.all(exits)) assert.equal(code, 0)
  })
})
