// Who is asking, for the doors that programs other than `are` use.
import { timingSafeEqual } from 'node:crypto'
import { BlockList, isIPv6 } from 'node:net'
import type { HttpBindings } from '@hono/node-server'
import type { Context } from 'hono'
import { hashOf } from '../../../crypto/hash.ts'

const loopback = new BlockList()
loopback.addSubnet('127.0.0.0', 8)
loopback.addAddress('::1', 'ipv6')

export function isFromThisMachine({ env }: Context): boolean {
  const address = (env as HttpBindings | undefined)?.incoming.socket.remoteAddress
  return address !== undefined && loopback.check(address, isIPv6(address) ? 'ipv6' : 'ipv4')
}

/** As a password it fits into the address by which another peer names this one as its upstream. */
export function tokenIn({ req }: Context): string | undefined {
  const authorization = req.header('authorization') ?? ''
  const [, scheme = '', value = ''] = /^(Bearer|Basic) +(\S+)$/i.exec(authorization) ?? []
  if (scheme.toLowerCase() === 'bearer') return value
  return Buffer.from(value, 'base64').toString().split(':')[1]
}

export function isOneOf(given: string, tokens: (string | undefined)[]): boolean {
  const digestOf = (token: string): Buffer => Buffer.from(hashOf(token))
  return tokens.some(token => token && timingSafeEqual(digestOf(token), digestOf(given)))
}
