import type { z } from 'zod'
import type { Hash } from '../../../../crypto/hash.ts'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { keyOf, Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { workflowLimits as limits } from '../limits.ts'
import type { Act } from './acts.ts'
import type { Log } from './log.ts'
import { type Header, holdingsSchema, type Parcel, parcelSchema, type Records } from './records.ts'

/** A parcel, and the ids of all the acts that its sender holds. */
export const bulletinSchema = parcelSchema.extend({ holds: holdingsSchema })
export type Bulletin = z.infer<typeof bulletinSchema>

/**
 * Knows what each participant lacks. That is worked out from the log, not queued, so nothing
 * expires however long someone is away.
 */
export class Exchange {
  /** How many acts from the front of this peer's log another peer is known to hold. */
  private readonly held: Table<number>
  /** Those heard from since this peer started, which may have been from a backup. */
  private readonly heardFrom = new Set<string>()

  constructor(
    private readonly host: AppHost,
    private readonly records: Records,
    private readonly onChange: () => void,
  ) {
    this.held = new Table(host.store, 'workflow-held')
  }

  behind(header: Header): PublicKey[] {
    return this.othersOf(header).filter(key => this.heldBy(header.instance, key) < header.acts)
  }

  /** The participants in reach who are due a bulletin. */
  untold(): { instance: string; peer: string }[] {
    return this.records.list().flatMap(header => {
      const { instance, acts, isActive } = header
      const isDue = (key: PublicKey): boolean =>
        this.heldBy(instance, key) < acts || (isActive && !this.heardFrom.has(keyOf(instance, key)))
      const due = this.othersOf(header).filter(key => this.host.calls.canReach(key) && isDue(key))
      return due.map(key => ({ instance, peer: this.host.nameOf(key) }))
    })
  }

  /** `upTo` is the last act in it. */
  bulletinFor(instance: string, peer: PublicKey): Bulletin & { upTo?: Hash } {
    const acts = this.records.get(instance)?.log.acts ?? []
    const sent = firstParcelOf(acts.slice(this.heldBy(instance, peer)))
    const holds = acts.map(act => act.id)
    return { instance, acts: sent.map(act => act.signed), holds, upTo: sent.at(-1)?.id }
  }

  /** Throws if the bulletin is not sound. It stores nothing. */
  answerTo(bulletin: Bulletin, peer: PublicKey): Bulletin {
    const { instance } = bulletin
    const log = this.screened(bulletin, peer)
    const theirs = new Set(bulletin.holds)
    // One who has no part learns nothing. They may have one by an act that is yet to come.
    const shown = log.acts.filter(act => log.people.has(peer) || theirs.has(act.id))
    const acts = firstParcelOf(shown.filter(act => !theirs.has(act.id))).map(act => act.signed)
    return { instance, acts, holds: shown.map(act => act.id) }
  }

  take(bulletin: Bulletin, peer: PublicKey): void {
    const { instance } = bulletin
    this.records.add(bulletin)
    const log = this.records.get(instance)?.log
    if (!log?.people.has(peer)) return
    const theirs = new Set(bulletin.holds)
    const firstLacking = log.acts.findIndex(act => !theirs.has(act.id))
    const count = firstLacking < 0 ? log.acts.length : firstLacking
    this.heardFrom.add(keyOf(instance, peer))
    if (count === this.heldBy(instance, peer)) return
    this.held.put(keyOf(instance, peer), count)
    this.onChange()
  }

  parcelFor(instance: string, peer: PublicKey): Parcel {
    const hasPart = this.records.header(instance)?.people.includes(peer)
    return { instance, acts: hasPart ? this.bulletinFor(instance, peer).acts : [] }
  }

  forget({ instance, people }: Header): void {
    for (const key of people) {
      this.held.delete(keyOf(instance, key))
      this.heardFrom.delete(keyOf(instance, key))
    }
  }

  private screened(parcel: Parcel, from: PublicKey): Log {
    try {
      return this.records.merged(parcel)
    } catch (error) {
      if (error instanceof AreError) {
        const kind = error.code === 'invalid' ? 'tampering' : 'refusal'
        const reason = `Refused news of ${parcel.instance}. ${error.message}`
        this.host.audit.record({ kind, peer: this.host.nameOf(from), reason })
      }
      throw error
    }
  }

  private othersOf({ people }: Header): PublicKey[] {
    const { members } = this.host
    return people.filter(key => key !== members.self.key && members.get(key))
  }

  private heldBy(instance: string, peer: PublicKey): number {
    return this.held.get(keyOf(instance, peer)) ?? 0
  }
}

function firstParcelOf(acts: Act[]): Act[] {
  let bytes = 0
  return acts.filter(act => {
    bytes += act.signed.bytes.length
    return bytes <= limits.parcelBytes
  })
}
