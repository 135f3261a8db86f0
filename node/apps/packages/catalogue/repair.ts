import type { PublicKey } from '../../../../crypto/keys.ts'
import type { Member } from '../../../network/membership/members.ts'
import { idOf } from '../warehouse/component.ts'
import type { Copies } from './copies.ts'
import type { Publication } from './entry.ts'
import { catalogueLimits } from './limits.ts'
import type { CatalogueParts } from './parts.ts'
import { rankedFor, teamOf } from './team.ts'

/** Copies a team tarball again when it has too few holders. Each holder sees to its own. */
export class Repair {
  private readonly seenAt = new Map<PublicKey, number>()
  /** What the last look rested on, and what the last repair did. */
  private seen = ''
  private repaired = ''
  private againAt = Number.POSITIVE_INFINITY

  constructor(
    private readonly parts: CatalogueParts,
    private readonly copies: Copies,
  ) {
    const { tasks, signals, log } = parts.host
    tasks.detach(async () => {
      while (!tasks.stopped) {
        await signals.wait([], catalogueLimits.repairMs)
        await this.look().catch(error => {
          if (!tasks.stopped) log.warn({ err: error }, 'Team packages could not be copied')
        })
      }
    })
  }

  /** It acts on what has stayed the same for two looks, so news under way makes no extra copies. */
  private async look(): Promise<void> {
    const { host, catalogue, facts, library, warehouse } = this.parts
    if (catalogue.names().length === 0) return
    const present = this.notLost()
    const state = [
      ...[facts.digest(), warehouse.count()],
      ...present.map(it => `${it.key} ${host.calls.canReach(it.key)} ${library.teamDigestOf(it)}`),
    ]
    const situation = state.join()
    const isSteady = situation === this.seen
    this.seen = situation
    const isDue = host.clock.now() >= this.againAt
    // A network that never rests must not put the repair off for ever.
    if (situation !== this.repaired)
      this.againAt = Math.min(this.againAt, host.clock.now() + catalogueLimits.lostAfterMs)
    if (!isDue && (!isSteady || situation === this.repaired)) return
    this.repaired = situation
    const isStuck = await this.repair(present)
    this.againAt = isStuck
      ? host.clock.now() + catalogueLimits.repairAgainMs
      : Number.POSITIVE_INFINITY
  }

  /** Resolves with whether a member refused or failed. */
  private async repair(present: Member[]): Promise<boolean> {
    const { host, catalogue, warehouse } = this.parts
    const holdersOf = this.copies.lookUp()
    const isConnected = ({ key }: Member): boolean => host.calls.canReach(key)
    let isStuck = false
    for (const { receipt } of this.winners()) {
      const holders = holdersOf(receipt).filter(holder => present.includes(holder))
      const [first] = rankedFor(idOf(receipt), holders.filter(isConnected))
      if (holders.length >= this.copies.wanted() || first?.key !== host.members.self.key) continue
      // It may have been withdrawn or replaced while the others were copied.
      const winner = catalogue.entry(receipt.name).releases.get(receipt.version)?.winner
      if (winner?.receipt.integrity !== receipt.integrity || !warehouse.tarball(receipt)) continue
      const { refusals } = await this.copies.spread(winner, holders)
      isStuck ||= refusals.length > 0
    }
    return isStuck
  }

  private winners(): Publication[] {
    const { catalogue } = this.parts
    const releases = catalogue.names().flatMap(name => [...catalogue.entry(name).releases.values()])
    return releases.map(({ winner }) => winner)
  }

  /** One that is only restarting keeps its place. */
  private notLost(): Member[] {
    const { host } = this.parts
    const now = host.clock.now()
    return teamOf(host).filter(({ key }) => {
      const seenAt = host.calls.canReach(key) ? now : (this.seenAt.get(key) ?? now)
      this.seenAt.set(key, seenAt)
      return Math.abs(now - seenAt) < catalogueLimits.lostAfterMs
    })
  }
}
