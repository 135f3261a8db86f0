// Peers of any checkout, run from its sources in this process, where their frames can be lost on purpose.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { unpackTrusted } from '../../crypto/packing.ts'

interface SentFrame {
  from: string
  to: string
  channel: string
  bytes: Buffer
}

/** Nothing listens here later, so the peers of a fixture never find a stranger at an old address. */
const listen = ['/ip4/127.0.77.1/tcp/0']

const ignore = () => {}
const errorsOnly = { debug: ignore, info: ignore, warn: ignore, error: console.error }

export class TappedPeers {
  private readonly peers = new Map<string, any>()
  private readonly losses: ((frame: SentFrame, body: any) => boolean)[] = []

  private constructor(private readonly openPeer: (options: object, log: object) => Promise<any>) {}

  static async of(checkout: string): Promise<TappedPeers> {
    const { openPeer } = await import(pathToFileURL(join(checkout, 'node/peer.ts')).href)
    return new TappedPeers(openPeer)
  }

  async start(name: string, home: string, token?: string): Promise<void> {
    const peer = await this.openPeer({ name, home, join: token, listen, mdns: false }, errorsOnly)
    this.peers.set(name, peer)
    const { network } = peer.core
    const send = network.send.bind(network)
    network.send = (key, channel, bytes) => {
      const frame = { from: name, to: peer.core.nameOf(key), channel, bytes: Buffer.from(bytes) }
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
