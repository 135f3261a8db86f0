// A member that runs inside the test, so that the test can reach into it and change what it sends.
import { pack, unpackTrusted } from '../../crypto/packing.ts'
import { giveOrder } from '../../node/kernel/management/control.ts'
import { idOf } from '../../node/kernel/persistence/resident.ts'
import { type OpenPeer, openPeer } from '../../node/peer.ts'
import { eventually, type Lab, type PeerProcess } from './processes.ts'
import { puppetFile, useLab } from './scene.ts'

const ignore = () => {}
const errorsOnly = { debug: ignore, info: ignore, warn: ignore, error: console.error }

export class MisbehavingPeer {
  /** Is given the body of each migration frame before it leaves. */
  alter: (body: any) => void = ignore
  /** The offers that it has made, as they left. */
  readonly offers: any[] = []
  readonly core: OpenPeer['core']

  private constructor(private readonly peer: OpenPeer) {
    const { core } = peer
    const send = core.sendWhenDurable.bind(core)
    this.core = core
    core.sendWhenDurable = (to, channel, bytes) => {
      const frame: any = unpackTrusted(bytes)
      if (channel === 'migrate') this.alter(frame.body)
      if (frame.body?.port === 'requestToSend') this.offers.push(frame.body)
      send(to, channel, pack(frame))
    }
  }

  static async join(lab: Lab, name: string, others: PeerProcess[]): Promise<MisbehavingPeer> {
    const { token } = await others[0].client.call('invite', {})
    const listen = ['/ip4/127.0.0.1/tcp/0']
    const options = { home: lab.path(name), name, join: token, listen, mdns: false }
    const peer = new MisbehavingPeer(await openPeer(options, errorsOnly))
    await eventually(`${name} to see the others`, () =>
      others.every(other => peer.core.calls.canReach(peer.keyOf(other.name))),
    )
    return peer
  }

  keyOf(name: string): string {
    return this.core.members.named(name)?.key ?? ''
  }

  /** An agent that it holds. */
  hold(name: string) {
    const position = this.core.positions.get(name)
    const id = idOf({ name, born: position.born })
    return { id, position, resident: this.core.residents.require(id) }
  }

  passOn(agent: string, peer: string): Promise<unknown> {
    return giveOrder(this.core, agent, { kind: 'move', peer })
  }

  send(to: string, body: object): void {
    this.core.sendWhenDurable(this.keyOf(to), 'migrate', pack({ version: 1, role: 'sender', body }))
  }

  /** Resolves with the answer, or with the error. */
  call(to: string, name: string, request: unknown): Promise<any> {
    const anything: any = { safeParse: data => ({ success: true, data }) }
    const call = { name, request: anything, answer: anything }
    return this.core.calls.call(this.keyOf(to), call, request).catch(error => error)
  }

  async stop(): Promise<void> {
    await this.peer.stop()
    await this.peer.closed
  }
}

/** A lab for the present suite, with the honest peers `a` and `b`, and the member `m`. */
export function useMisbehavingMember(
  onReady: (a: PeerProcess, b: PeerProcess, m: MisbehavingPeer) => void,
): Lab {
  let m: MisbehavingPeer | undefined
  // Hooks run in this order, and the lab's folder must outlast the peer.
  after(() => m?.stop())
  const lab = useLab()
  before(async () => {
    const [a, b] = await lab.network('a', 'b')
    m = await MisbehavingPeer.join(lab, 'm', [a, b])
    onReady(a, b, m)
  })
  return lab
}

export function replaceIn(bytes: Uint8Array, text: string, replacement: string): Buffer {
  const original = Buffer.from(bytes).toString('latin1')
  return Buffer.from(original.replace(text, replacement), 'latin1')
}

/** An agent of that home with one note, after a journey. */
export async function puppetAfter(home: PeerProcess, route: string[]): Promise<string> {
  const agent = await home.launch(puppetFile, { args: 'honest' })
  await home.ask(agent, { note: 'mine' })
  for (const peer of route) await home.client.call('move', { agent, peer })
  return agent
}

/** Does the deed, and waits until the peer has recorded it against the member `m`. */
export async function recordedAt(peer: PeerProcess, reason: RegExp, deed: () => unknown) {
  const tampering = async () =>
    (await peer.client.call('audit', {})).filter(it => it.kind === 'tampering' && it.peer === 'm')
  const before = (await tampering()).length
  await deed()
  await eventually(`${peer.name} to record ${reason}`, async () =>
    (await tampering()).slice(before).some(entry => reason.test(entry.reason)),
  )
}
