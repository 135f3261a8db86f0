import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { breakBetween, type Link, linkOf, signedTravelEntry } from '../../../crypto/travel-log.ts'
import type { Position } from '../../../migration/position.ts'
import { retentionLimits } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Store } from '../../platform/store/store.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { Audit } from '../base/audit.ts'
import type { Dock } from './dock.ts'

export interface TrailsParts {
  store: Store
  audit: Audit
  dock: Dock
  rivals: { forked(name: string): void }
  nameOf(peer: PublicKey): string
}

const forked =
  'a different entry for it came first, so the agent was passed on twice, as by a peer that has gone back in time'
const rolledBack = 'the agent had code from before an upgrade'

/** Which code an agent had at one point of its journey. */
export interface Revised {
  epoch: number
  hop: number
  revision: number
}

/** The travel logs of the agents born here, each as far back as it is kept. */
export class Trails {
  private readonly entries: Maps<Signed>
  /** The first time that two entries claimed one hop, or one undid an upgrade. It outlasts them. */
  private readonly forks: Table<string>
  /** The latest upgrade that is known to have happened. */
  private readonly revisions: Table<Revised>

  constructor(private readonly parts: TrailsParts) {
    this.entries = new Maps(parts.store, 'trail')
    this.forks = new Table(parts.store, 'trail-fork')
    this.revisions = new Table(parts.store, 'trail-revision')
  }

  /** Takes in the entries of a position that has been checked. */
  note(name: string, { log }: Position): void {
    for (const { signed, entry } of log.map(linkOf)) {
      if (entry.name !== name) continue
      const key = keyOf(entry.epoch, entry.hop, Number(entry.kind === 'end'))
      const kept = this.entries.get(name, key)
      if (!kept) this.entries.put(name, key, signed)
      else if (Buffer.compare(kept.bytes, signed.bytes) !== 0) this.noteFault(signed, forked)
      const { revision = Infinity } = entry
      if (this.rollbackIn(name, { ...entry, revision })) this.noteFault(signed, rolledBack)
    }
    while (this.entries.size(name) > retentionLimits.traceEntries) {
      this.entries.delete(name, this.entries.first(name)?.key ?? '')
    }
  }

  noteRevision(name: string, { epoch, hop, revision }: Revised): void {
    const known = this.revisions.get(name)
    const isLater = known ? (epoch - known.epoch || revision - known.revision) > 0 : revision > 0
    if (isLater && this.parts.dock.get(name)) this.revisions.put(name, { epoch, hop, revision })
  }

  hasForked(name: string): boolean {
    return this.forks.has(name)
  }

  revisionOf(name: string): Revised | undefined {
    return this.revisions.get(name)
  }

  /** A later epoch may rightly have older code: it starts from a copy. */
  rollbackIn(name: string, { epoch, hop, revision }: Revised): string | undefined {
    const known = this.revisions.get(name)
    const isBack = known?.epoch === epoch && hop > known.hop && revision < known.revision
    return isBack ? `${name} was put back on code from before an upgrade.` : undefined
  }

  /** In the order of the journey. */
  list(name: string): Link[] {
    const inOrder = this.entries.entries(name).sort(([one], [other]) => (one < other ? -1 : 1))
    return inOrder.map(([, signed]) => linkOf(signed))
  }

  /** Checks every kept signature and link anew, and says what is wrong or missing. */
  verify(name: string): string[] {
    const fork = this.forks.get(name)
    const faults = fork === undefined ? [] : [fork]
    let before: Link | undefined
    for (const link of this.list(name)) {
      const fault = this.faultIn(link, before)
      const signer = this.parts.nameOf(link.signed.signer)
      if (fault !== undefined) faults.push(`Hop ${link.entry.hop}, signed by ${signer}: ${fault}.`)
      before = link
    }
    return faults
  }

  clear(name: string): void {
    this.entries.clear(name)
    for (const table of [this.forks, this.revisions]) if (table.has(name)) table.delete(name)
  }

  private faultIn(link: Link, before: Link | undefined): string | undefined {
    try {
      signedTravelEntry.open(link.signed)
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      return 'it was changed after it was signed'
    }
    // Each epoch is a chain of its own.
    if (before?.entry.epoch !== link.entry.epoch) return undefined
    const missing = link.entry.hop - before.entry.hop - Number(link.entry.kind === 'move')
    return missing > 0
      ? `the ${missing} before it have not been reported`
      : breakBetween(before, link)
  }

  private noteFault(signed: Signed, fault: string): void {
    const { name, hop } = signedTravelEntry.read(signed)
    const peer = this.parts.nameOf(signed.signer)
    const reason = `Hop ${hop}, signed by ${peer}: ${fault}.`
    if (this.forks.has(name)) return
    this.forks.put(name, reason)
    this.parts.rivals.forked(name)
    this.parts.audit.record({ kind: 'tampering', peer, agent: name, reason })
  }
}
