// Asks a service from each machine, and tells a webhook which cannot use it. Each machine needs
// `are allow fetch --origin` for the service, and this one also for the webhook.
//   are run examples/machines/health-check.ts --cron '*/5 * * * *' --args '{url: …, webhook: …}'
import type { Host, Trip } from 'are-agents/agent'

export async function probe(host: Host, url: string) {
  const response = await host.fetch(url, { timeoutMs: 10_000 })
  if (!response.ok) throw new Error(`It answered ${response.status}.`)
}

export async function notify(host: Host, { webhook, text }: { webhook: string; text: string }) {
  // The key is the same in a retry, so that the receiver can drop a repeat.
  const headers = { 'content-type': 'application/json', 'idempotency-key': host.stepId }
  const body = JSON.stringify({ text })
  const response = await host.fetch(webhook, { method: 'POST', headers, body })
  if (!response.ok) throw new Error(`The webhook answered ${response.status}.`)
}

export default async function healthCheck(
  trip: Trip,
  { url, webhook }: { url: string; webhook: string },
) {
  const rows = await trip.each(trip.peers({ all: true }), probe, url)
  const faults = rows.flatMap(row => ('error' in row ? `${row.peer}: ${row.error.message}` : []))
  if (faults.length > 0)
    await trip.at(trip.here, notify, { webhook, text: faults.join('\n') }, { retries: 3 })
  return faults
}
