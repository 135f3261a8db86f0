// Files with the same content, in a share that several machines have. Only hashes travel.
//   are run examples/machines/duplicates.ts --args '{share: "photos"}' --wait
import type { Host, Trip } from 'are-agents/agent'

export async function hashAll(host: Host, share: string) {
  const found = []
  for await (const { path, sizeBytes } of host.files.walk(share))
    if (sizeBytes > 0) found.push({ path, hash: await host.files.hash(share, path) })
  return found
}

export default async function duplicates(trip: Trip, { share }: { share: string }) {
  const rows = await trip.each(trip.peers({ all: true }), hashAll, share)
  const places = new Map<string, string[]>()
  for (const row of rows)
    for (const { path, hash } of 'value' in row ? row.value : [])
      places.set(hash, [...(places.get(hash) ?? []), `${row.peer}:${share}/${path}`])
  return {
    duplicates: [...places.values()].filter(same => same.length > 1),
    notSearched: rows.filter(row => 'error' in row),
  }
}
