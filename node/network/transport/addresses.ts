import { networkInterfaces } from 'node:os'
import { getNetConfig, getThinWaistAddresses, isLoopback } from '@libp2p/utils'
import { multiaddr } from '@multiformats/multiaddr'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'

/** Addresses come from other peers, so no other kind is ever dialled: no names, no socket files. */
export function isTcpAddress(address: string): boolean {
  if (!/^\/ip[46]\/[\da-f.:]+\/tcp\/\d{1,5}$/i.test(address)) return false
  try {
    return multiaddr(address).bytes.length > 0
  } catch {
    return false
  }
}

export function requireAnnouncedAddress(address: string): void {
  const { host = '', port = 0 } = isTcpAddress(address) ? endpointOf(address) : {}
  if (port > 0 && !/^[0.:]+$/.test(host)) return
  throw new AreError(
    'invalid',
    `Cannot announce ${JSON.stringify(address)}. Give the IP address and port that others dial, such as /ip4/192.0.2.7/tcp/4001. For a name, give the others --bootstrap NAME:PORT.`,
  )
}

export function isLoopbackAddress(address: string): boolean {
  return isLoopback(multiaddr(address))
}

export function endpointOf(address: string): { host: string; port: number } {
  const { host, port = 0 } = getNetConfig(multiaddr(address))
  return { host, port }
}

export function withPort(address: string, port: number): string {
  return address.replace(/\d+$/, String(port))
}

/** Where a peer that listens on these can be reached now: a wildcard means every interface. */
export function reachableAt(listening: string[], announced: string[] = []): string[] {
  const all = listening.flatMap(address => getThinWaistAddresses(multiaddr(address)).map(String))
  return [...new Set([...announced, ...all])]
    .sort((a, b) => Number(isLoopbackAddress(a)) - Number(isLoopbackAddress(b)))
    .slice(0, networkLimits.addressesPerMember)
}

/**
 * The addresses that lead away from this machine. The others lead to a member only if it runs
 * here: many machines share 127.0.0.1, or the address of a container bridge.
 */
export function elsewhere(addresses: string[]): string[] {
  const own = Object.values(networkInterfaces()).flatMap(list => list?.map(it => it.address) ?? [])
  return addresses.filter(it => !isLoopbackAddress(it) && !own.includes(endpointOf(it).host))
}

/** The dialable addresses among these, likeliest first. */
export function dialOrder(addresses: string[]): string[] {
  const valid = addresses.filter(isTcpAddress)
  return [...new Set([...elsewhere(valid), ...valid.filter(isLoopbackAddress), ...valid])]
}
