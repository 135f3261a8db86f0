import { lookup } from 'node:dns/promises'
import { AreError } from '../../errors.ts'
import { networkLimits } from '../../limits.ts'
import { isTcpAddress } from './addresses.ts'

/** Where some member listens. */
export interface Bootstrap {
  /** As it was given. */
  text: string
  host: string
  port: number
  family: 0 | 4 | 6
  /** The member that must answer there, if one was named. */
  peerId: string | undefined
}

const multiaddrForm = /^\/(?:ip|dns)([46]?)\/([^/]+)\/tcp\/(\d+)(?:\/p2p\/(\w+))?\/?$/i
const plainForm = /^()\[?([^/\]]+)\]?:(\d+)$/

export function readBootstraps(given: string[]): Bootstrap[] {
  const most = networkLimits.bootstrapAddresses
  if (given.length > most)
    throw new AreError('invalid', `Give at most ${most} bootstrap addresses.`)
  return given.map(readBootstrap)
}

function readBootstrap(given: string): Bootstrap {
  const text = given.trim()
  const [, family, host = '', port, peerId] = multiaddrForm.exec(text) ?? plainForm.exec(text) ?? []
  const isName = /^(?![\d.]+$)[\w.-]{1,253}$/.test(host)
  const isPort = Number(port) >= 1 && Number(port) <= 65_535
  if (isPort && (isName || isTcpAddress(tcpAddress(host, 1))))
    return { text, host, port: Number(port), family: Number(family) as 0 | 4 | 6, peerId }
  throw new AreError(
    'invalid',
    `${JSON.stringify(given)} is not a bootstrap address. Give the host and port at which a member listens, such as hub.example.org:4001 or /ip4/192.0.2.7/tcp/4001.`,
  )
}

/** The name is looked up each time, so it may follow a machine whose address changes. */
export async function resolveBootstrap({ host, port, family }: Bootstrap): Promise<string[]> {
  const found = await lookup(host, { all: true, family })
  return found.map(({ address }) => tcpAddress(address, port)).filter(isTcpAddress)
}

function tcpAddress(ip: string, port: number): string {
  return `/ip${ip.includes(':') ? 6 : 4}/${ip}/tcp/${port}`
}
