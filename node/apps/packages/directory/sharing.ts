// Shares out the versions that several peers hold, so that an example is tried once on each.
import type { Undecided } from '../../../../agents/apps/packages/formats/search.ts'
import {
  type TrialShare,
  tagChars,
  tagOf,
} from '../../../../agents/apps/packages/formats/shares.ts'
import { hashOf } from '../../../../crypto/hash.ts'
import { groupBy } from '../../../group-by.ts'
import type { Component } from '../warehouse/component.ts'

export type Holding = Pick<Component, 'name' | 'version' | 'filesHash'> & { peer: string }

export type Shares = Record<string, TrialShare>

/** Holders that have left a version to another, and that one. */
interface Duty {
  trier: Holding
  others: Holding[]
}

/**
 * A peer tries all that it holds, except what it is told to leave. So a summary that is out of date
 * can hide nothing but what was left to a peer that did not try it, and `repeat` asks for that.
 */
export class Sharing {
  private duties: Duty[] = []

  /** The shares of one round take at most `maxChars`. What does not fit is tried by each holder. */
  constructor(private readonly maxChars: number) {}

  /** Some version has been left to a peer that is not known to have tried it. */
  get isOpen(): boolean {
    return this.duties.length > 0
  }

  begin(holdings: Holding[]): Shares {
    let charsLeft = this.maxChars
    for (const holders of groupBy(holdings, ({ filesHash }) => filesHash).values()) {
      if (holders.length < 2) continue
      charsLeft -= (holders.length - 1) * tagChars
      if (charsLeft < 0) break
      this.duties.push(dutyOf(holders))
    }
    return rowsOf(
      this.duties.flatMap(({ others }) => others),
      'except',
    )
  }

  /** `searched` is what the peers hold whose visit was whole. Undefined if nothing is left to try. */
  repeat(searched: Holding[]): Shares | undefined {
    const keyOf = ({ peer, filesHash }: Holding): string => `${peer} ${filesHash}`
    const held = new Set(searched.map(keyOf))
    this.duties = this.duties
      .filter(({ trier }) => !held.has(keyOf(trier)))
      .map(({ others }) => others.filter(other => held.has(keyOf(other))))
      .filter(holders => holders.length > 0)
      .map(dutyOf)
    if (this.duties.length === 0) return undefined
    return rowsOf(
      this.duties.map(({ trier }) => trier),
      'only',
    )
  }

  /** What `repeat` has asked for, if there is no time to ask. */
  untried(): (Undecided & { peer: string })[] {
    const reason = 'It was left to another peer, which did not try it in time.'
    return this.duties.map(({ trier: { name, version, peer } }) => ({
      name,
      version,
      peer,
      reason,
    }))
  }
}

/** Rendezvous hashing: a version goes to the same holder each time, which has its image. */
function dutyOf(holders: Holding[]): Duty {
  const [trier, ...others] = holders
    .map(holder => ({ holder, weight: hashOf(holder.filesHash + holder.peer) }))
    .sort((one, other) => (one.weight < other.weight ? -1 : 1))
    .map(({ holder }) => holder)
  return { trier: trier as Holding, others }
}

function rowsOf(holdings: Holding[], field: keyof TrialShare): Shares {
  const byPeer = [...groupBy(holdings, ({ peer }) => peer)]
  return Object.fromEntries(
    byPeer.map(([peer, held]) => [peer, { [field]: held.map(tagOf).join('') }]),
  )
}
