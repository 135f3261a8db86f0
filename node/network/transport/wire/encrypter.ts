import type { ConnectionEncrypter, MessageStream } from '@libp2p/interface'
import type { Clock } from '../../../platform/clock.ts'
import { CoalescingStream } from './coalescing-stream.ts'
import { WatchedSocket } from './watched-socket.ts'

/** The same protocol, with a layer of ARE's on each side. The other peer sees no difference. */
export function layered(encrypter: ConnectionEncrypter, clock: Clock): ConnectionEncrypter {
  const secure =
    (side: 'secureInbound' | 'secureOutbound'): ConnectionEncrypter['secureInbound'] =>
    async (socket, options) => {
      const watched = isCircuit(socket) ? socket : new WatchedSocket(socket, clock)
      const secured = await encrypter[side](watched, options)
      return { ...secured, connection: new CoalescingStream(secured.connection, clock) }
    }
  return {
    protocol: encrypter.protocol,
    secureInbound: secure('secureInbound'),
    secureOutbound: secure('secureOutbound'),
  }
}

/** A circuit ends with either of the two connections that carry it, and those are watched. */
function isCircuit(socket: MessageStream): boolean {
  return 'remoteAddr' in socket && String(socket.remoteAddr).includes('/p2p-circuit')
}
