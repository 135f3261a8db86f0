// Peers of any checkout, run from its sources in this process, where their frames can be seen.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { unpackTrusted } from '../../crypto/packing.ts'
import type { SentFrame } from './fixture.ts'

/** Nothing listens here later, so the peers of a fixture never find a stranger at an old address. */
const listen = ['/ip4/127.0.77.1/tcp/0']

const ignore = () => {}
export const errorsOnly = { debug: ignore, info: ignore, warn: ignore, error: console.error }

export class TappedPeers {
  readonly frames: SentFrame[] = []
  private readonly peers = new Map<string, any>()
  private readonly losses: ((frame: SentFrame, body: any) => boolean)[] = []

  private constructor(private readonly openPeer: (options: object, log: object) => Promise<any>) {}

  static async of(checkout: string): Promise<TappedPeers> {
    const load = (file: string) => import(pathToFileURL(join(checkout, file)).href)
    const tapped = new TappedPeers((await load('node/peer.ts')).openPeer)
    const { Control } = await load('node/network/transport/control.ts')
    const { pack } = await load('crypto/packing.ts')
    const { send } = Control.prototype
    Control.prototype.send = function (frame) {
      tapped.frames.push({ from: '', to: '', channel: 'control', bytes: Buffer.from(pack(frame)) })
      send.call(this, frame)
    }
    return tapped
  }

  async start(name: string, home: string, token?: string): Promise<void> {
    const peer = await this.openPeer({ name, home, join: token, listen, mdns: false }, errorsOnly)
    this.peers.set(name, peer)
    const { network } = peer.core
    const send = network.send.bind(network)
    network.send = (key, channel, bytes) => {
      const frame = { from: name, to: peer.core.nameOf(key), channel, bytes: Buffer.from(bytes) }
      this.frames.push(frame)
      const { body } = unpackTrusted(bytes) as any
      if (!this.losses.some(isLost => isLost(frame, body))) send(key, channel, bytes)
    }
  }

  stall(agent: string, isLost: (body: any) => boolean): Promise<void> {
    let move: { id: number; ends: string } | undefined
    let isStalled = false
    return new Promise(resolve => {
      this.losses.push(({ from, to, channel, bytes }, body) => {
        // Any news of the agent would settle the move.
        if (channel === 'calls') return isStalled && bytes.includes(agent)
        const ends = [from, to].sort().join()
        if (body.port === 'requestToSend' && bytes.includes(agent)) move ??= { id: body.id, ends }
        if (move?.id !== body.id || move?.ends !== ends || !isLost(body)) return false
        isStalled = true
        resolve()
        return true
      })
    })
  }

  async stop(name: string): Promise<void> {
    await this.peers.get(name)?.stop()
    await this.peers.get(name)?.closed
  }
}
