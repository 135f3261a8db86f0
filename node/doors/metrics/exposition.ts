// The text that Prometheus reads.

import { Counter, Gauge, Registry } from 'prom-client'
import type { PeerParts } from '../api/peer-parts.ts'
import { readMetrics } from './readings.ts'

export async function expose(parts: PeerParts): Promise<{ text: string; contentType: string }> {
  const registry = new Registry()
  for (const { name, help, samples } of await readMetrics(parts)) {
    const labelNames = Object.keys(samples[0]?.labels ?? {})
    const options = { name, help, labelNames, registers: [registry] }
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options)
    for (const { labels, value } of samples) metric.inc(labels, value)
  }
  return { text: await registry.metrics(), contentType: registry.contentType }
}
