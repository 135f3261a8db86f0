// Greps the share "logs" on every member, and brings home only the matching lines.
//   on each peer:  are share logs /var/log
//   on any:        are run grep-logs.ts --args '{contains: "timeout", ignoreCase: true}' --wait
import type { EachLineFilter, Host, Trip } from 'are-agents/agent'

type Query = EachLineFilter & { share?: string; glob?: string; limit?: number }

export async function grep(
  host: Host,
  { share = 'logs', glob = '**', limit = 1000, ...filter }: Query,
) {
  const matches = []
  const unread: { path: string; reason: string }[] = []
  filter.onError = ({ message }, path) => unread.push({ path, reason: message })
  for await (const line of host.files.eachLine(share, glob, filter)) {
    if (matches.length === limit) return { matches, unread, isCut: true }
    matches.push(line)
  }
  return { matches, unread, isCut: false }
}

export default async function grepLogs(trip: Trip, query: Query = {}) {
  if (!query.contains && !query.pattern) throw new Error(`Give --args '{contains: "text"}'.`)
  return trip.each(trip.peers({ all: true }), grep, query)
}
