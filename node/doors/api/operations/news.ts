// What the API pushes. These answer with progress until the caller leaves.

import { setTimeout } from 'node:timers/promises'
import type { AppSubjects } from '../../../apps/app.ts'
import type { Topic } from '../../../kernel/base/signals.ts'
import { type Sniffed, Sniffer } from '../../../kernel/sniffing/sniffer.ts'
import { filterSchema } from '../../../kernel/sniffing/watches.ts'
import { consoleLimits, snifferLimits } from '../../../limits.ts'
import { nothing } from '../input.ts'
import { type Context, operation, type PeerParts } from '../peer-parts.ts'

/** Each gives a value that changes when its subject does. They run only while someone listens. */
const marks = {
  peers: ({ mesh, core }) => JSON.stringify([mesh.peers(), mesh.standing(), core.policy.access]),
  audit: ({ core }) => Object.values(core.audit.counts).join(),
  exchanges: ({ exchanges }) => exchanges.revision,
} satisfies Record<string, (parts: PeerParts) => string | number>

export type Subject = keyof typeof marks | keyof AppSubjects | 'agents'

/** Says what is worth asking for again. With nothing `changed`, it shows that the peer is alive. */
export interface News {
  changed: Subject[]
}

export const news = operation({
  summary: "Follow what changes: agents, peers, the audit log and applications' data",
  input: nothing,
  isEndless: true,
  isForConsole: true,
  async run(_, context: Context<News>): Promise<never> {
    const { core, signal, progress, isBehind } = context
    const changed = new Set<Subject>()
    const seen = new Map<string, string | number>()
    const isNews = newsOfAgents(context)
    const stop = core.signals.overhear(topic => {
      if (!changed.has('agents') && isNews(topic)) changed.add('agents')
    })
    try {
      for (let toldAt = -Infinity; ; await setTimeout(consoleLimits.newsMs, 0, { signal })) {
        const own = Object.entries(marks).map(([name, markOf]) => [name, markOf(context)] as const)
        for (const [subject, mark] of [...own, ...Object.entries(context.apps.revisions())]) {
          if (mark !== (seen.get(subject) ?? mark)) changed.add(subject as Subject)
          seen.set(subject, mark)
        }
        const isDue = changed.size > 0 || performance.now() - toldAt >= consoleLimits.heartbeatMs
        if (!isDue || isBehind()) continue
        progress({ changed: [...changed] })
        changed.clear()
        toldAt = performance.now()
      }
    } finally {
      stop()
    }
  },
})

/** Looking at an agent raises its signal too. If that were news, whoever looks would never stop. */
function newsOfAgents({ core }: PeerParts): (topic: Topic) => boolean {
  const told = new WeakSet<object>()
  return topic => {
    if (!topic.startsWith('resident:')) return /^(position|dock):/.test(topic)
    const record = core.residents.get(topic.slice('resident:'.length))
    if (!record) return true
    const isNew = !told.has(record)
    told.add(record)
    return isNew
  }
}

export const sniff = operation({
  summary: 'Follow messages and hand-overs at every peer in reach',
  input: filterSchema,
  isEndless: true,
  async run(filter, { core, signal, progress, isBehind }: Context<Sniffed>): Promise<never> {
    const sniffer = new Sniffer(core, filter)
    try {
      for (; ; await setTimeout(snifferLimits.batchMs, 0, { signal })) {
        const batch = isBehind() ? undefined : sniffer.take()
        if (batch) progress(batch)
      }
    } finally {
      sniffer.stop()
    }
  },
})
