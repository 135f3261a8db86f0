import type { TransportManager } from '@libp2p/interface-internal'
import { multiaddr } from '@multiformats/multiaddr'
import { AreError, messageOf } from '../../errors.ts'
import { endpointOf, isTcpAddress, withPort } from './addresses.ts'

export function requireListenAddress(address: string): void {
  if (isTcpAddress(address)) return
  throw new AreError(
    'invalid',
    `Cannot listen on ${JSON.stringify(address)}. Give a TCP multiaddr such as /ip4/0.0.0.0/tcp/4001, with a port from 0 (any free one) to 65535.`,
  )
}

/** Returns the address with its real port. */
export async function listenOn(
  transportManager: TransportManager,
  address: string,
): Promise<string> {
  requireListenAddress(address)
  try {
    await transportManager.listen([multiaddr(address)])
  } catch (error) {
    throw listenError(address, messageOf(error))
  }
  const [bound] = transportManager.getListeners().at(-1)?.getAddrs() ?? []
  return bound ? withPort(address, endpointOf(String(bound)).port) : address
}

/** libp2p keeps only the text of the system's error. */
function listenError(address: string, text: string): AreError {
  const { host, port } = endpointOf(address)
  const code = /listen (E[A-Z]+)/.exec(text)?.[1]
  const cannot = `Cannot listen on ${address}`
  switch (code) {
    case 'EADDRINUSE':
      return new AreError(
        'conflict',
        `${cannot}: port ${port} is already in use. Stop the program that holds it, or take a free port with --listen ${withPort(address, 0)}.`,
      )
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
      return new AreError(
        'invalid',
        `${cannot}: this machine does not have the address ${host}. Use --listen /ip4/0.0.0.0/tcp/${port} for all of its addresses.`,
      )
    case 'EACCES':
      // Windows sets ranges of ports aside, and other ones at each boot.
      if (port > 1023) {
        const message = `${cannot}: the system has reserved port ${port}. Take a free one with --listen ${withPort(address, 0)}.`
        return new AreError('conflict', message)
      }
      return new AreError(
        'forbidden',
        `${cannot}: this user may not open port ${port}. Choose a port above 1023 with --listen.`,
      )
    default:
      return new AreError('invalid', `${cannot} (${code ?? text}). Choose another with --listen.`)
  }
}
