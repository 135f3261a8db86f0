// What peers send each other, by the kernel's count for their TCP connections.
import { execFileSync } from 'node:child_process'
import type { PeerProcess } from '../test/end-to-end/processes.ts'

/** Ethernet, IPv4, and TCP with timestamps. */
const headerBytes = 14 + 20 + 32

/** The bytes that each end of each connection has sent, headers included. */
function sentBySocket(peers: PeerProcess[]): Map<string, number> {
  const ports = peers.map(({ ready }) => /\/tcp\/(\d+)/.exec(ready.addresses[0] ?? '')?.[1])
  const filter = ports.map(port => `sport = :${port} or dport = :${port}`).join(' or ')
  const options = ['--tcp', '--info', '--numeric', '--no-header', '--oneline']
  const text = execFileSync('ss', [...options, 'state', 'established', `( ${filter} )`], {
    encoding: 'utf8',
  })
  const sockets = new Map<string, number>()
  for (const line of text.trim().split('\n')) {
    const count = (name: string): number =>
      Number(new RegExp(` ${name}:(\\d+)`).exec(line)?.[1] ?? 0)
    const ends = line.split(/\s+/).slice(2, 4).join(' ')
    sockets.set(ends, count('bytes_sent') + count('segs_out') * headerBytes)
  }
  return sockets
}

export async function bytesSentDuring(
  peers: PeerProcess[],
  work: () => Promise<unknown>,
): Promise<number> {
  const before = sentBySocket(peers)
  await work()
  const after = sentBySocket(peers)
  if ([...before.keys()].some(ends => !after.has(ends))) {
    throw new Error('A connection closed during the work, and its count is lost.')
  }
  return [...after].reduce((sum, [ends, bytes]) => sum + bytes - (before.get(ends) ?? 0), 0)
}
