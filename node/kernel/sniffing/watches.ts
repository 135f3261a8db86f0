// The watched end of the sniffer. A watcher asks again and again, and is forgotten once it stops.
import { z } from 'zod'
import type { PublicKey } from '../../../crypto/keys.ts'
import { countSchema } from '../../../crypto/packing.ts'
import { signedSchema } from '../../../crypto/signed.ts'
import { AreError } from '../../errors.ts'
import { snifferLimits, turnLimits } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Calls } from '../base/calls.ts'
import { defineCall } from '../base/calls.ts'
import type { Tasks } from '../base/tasks.ts'
import { agentNameSchema } from '../persistence/resident.ts'
import type { Authority } from '../security/authority.ts'
import type { TapParts } from './tap.ts'
import { Tap, type Watch } from './tap.ts'
import { ports, type Traffic } from './traffic.ts'

export interface WatchesParts extends TapParts {
  tap: Tap | undefined
  authority: Authority
  tasks: Tasks
  calls: Calls
}

const text = z.string().max(Math.max(snifferLimits.contentChars, turnLimits.fieldChars))
const time = z.number().min(0).max(4e15)

export const filterSchema = z.object({
  agent: text.optional(),
  conversation: text.optional(),
  only: z.enum(['messages', 'ports', 'hops']).optional(),
})

const move = { at: time, agent: agentNameSchema, hop: countSchema, from: text, to: text }

const trafficSchema: z.ZodType<Traffic> = z.discriminatedUnion('kind', [
  z.object({
    ...{ kind: z.literal('message'), at: time, peer: text },
    ...{ from: agentNameSchema, to: agentNameSchema, performative: text },
    ...{ conversationId: text.optional(), protocol: text.optional(), ontology: text.optional() },
    ...{ content: text.optional(), contentChars: countSchema },
  }),
  z.object({ ...move, kind: z.literal('port'), port: z.enum(ports), refusal: text.optional() }),
  z.object({ ...move, kind: z.literal('hop') }),
])

const watchId = z.string().max(64)

/** Answers at once if the watch is new, and otherwise when there is traffic or after a while. */
export const sniff = defineCall({
  name: 'sniff',
  request: z.object({
    id: watchId,
    filter: filterSchema,
    mandates: z.array(signedSchema).max(snifferLimits.mandates),
  }),
  answer: z.object({
    traffic: z.array(trafficSchema).max(snifferLimits.waiting),
    dropped: countSchema,
  }),
})

export const stopSniffing = defineCall({
  name: 'stopSniffing',
  request: z.object({ id: watchId }),
  answer: z.object({}),
})

export function serveSniffing(parts: WatchesParts): void {
  const watches = new Map<string, Watch & { cancelLease?: Cancel }>()

  function close(key: string): void {
    watches.get(key)?.cancelLease?.()
    watches.get(key)?.onTraffic?.()
    watches.delete(key)
    if (watches.size === 0) parts.tap = undefined
  }

  function checkRoom(peer: PublicKey): void {
    const { self } = parts.members
    const others = [...watches.values()].filter(watch => watch.peer !== self.key)
    const own = [...watches.values()].filter(watch => watch.peer === peer)
    const isCrowded = peer !== self.key && others.length >= snifferLimits.watches
    if (!isCrowded && own.length < snifferLimits.watchesPerPeer) return
    throw new AreError('conflict', `${self.name} has too many sniffers already. Stop one.`)
  }

  parts.calls.serve(sniff, async ({ id, filter, mandates }, peer) => {
    const key = `${peer} ${id}`
    const known = watches.get(key)
    if (!known) checkRoom(peer)
    const watch = known ?? {
      ...{ peer, filter, waiting: [], dropped: 0 },
      owners: parts.authority.ownersBehind(peer, mandates),
      cancelLease: undefined,
    }
    watches.set(key, watch)
    parts.tap ??= new Tap(parts, watches)
    watch.cancelLease?.()
    watch.cancelLease = parts.tasks.after(snifferLimits.leaseMs, () => close(key))
    if (known) await trafficOrTime(parts, known)
    const { waiting: traffic, dropped } = watch
    Object.assign(watch, { waiting: [], dropped: 0 })
    return { traffic, dropped }
  })

  parts.calls.serve(stopSniffing, ({ id }, peer) => {
    close(`${peer} ${id}`)
    return {}
  })
}

async function trafficOrTime({ tasks }: WatchesParts, watch: Watch): Promise<void> {
  if (watch.waiting.length > 0) return
  // An earlier call that still waits is let go, so that a watch holds one at most.
  watch.onTraffic?.()
  await new Promise<void>(resolve => {
    const wake = (): void => {
      cancel()
      watch.onTraffic = undefined
      resolve()
    }
    const cancel = tasks.after(snifferLimits.waitMs, wake)
    watch.onTraffic = wake
  })
}
