import { EventEmitter } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type {
  HistoryEntry,
  MiningNews,
  MiningRequest,
  Recollection,
  ServiceRequest,
  SharedSolution,
  Solution,
} from '../../../agents/apps/mining/formats/mining.ts'
import { miningLimits } from '../../../agents/apps/mining/formats/mining.ts'
import { componentsOf, type Program } from '../../../agents/apps/mining/formats/program.ts'
import type { AppHost } from '../app-host.ts'
import { likenessTo, normalForm } from './likeness.ts'
import { recordLimits } from './limits.ts'
import { Records } from './records.ts'

/** An entry whose outcome is a program. */
type Solved = HistoryEntry & { outcome: { kind: 'found' } }

const leastLikeness = 0.5
/** So many more accepted than rejected programs make a package as liked as it can be. */
const verdictsToFullLiking = 3

/** The requests of this peer's user, with what came of them and what the user made of that. */
export class History {
  readonly entries: Records<HistoryEntry>
  /** By an entry's number. Without news, the entry has ended. News is not stored. */
  private readonly followers = new EventEmitter<Record<string, [MiningNews?]>>().setMaxListeners(0)

  constructor(private readonly host: AppHost) {
    this.entries = new Records(host.store, 'mining-history', {
      most: recordLimits.history,
      hasEnded: entry => entry.outcome !== undefined,
    })
  }

  /** Returns how to stop. */
  follow(id: number, listener: (news?: MiningNews) => void): () => void {
    this.followers.on(String(id), listener)
    return () => void this.followers.off(String(id), listener)
  }

  tell(id: number, news: MiningNews): void {
    if (news.kind === 'state') this.entries.patch(id, { state: news.state })
    if (news.kind === 'missing') this.entries.patch(id, { missing: news.missing })
    if (news.kind === 'question') this.entries.patch(id, { question: news.question })
    this.host.tasks.whenDurable(() => this.followers.emit(String(id), news))
  }

  end(id: number, outcome: NonNullable<HistoryEntry['outcome']>): void {
    this.entries.patch(id, { outcome, question: undefined, missing: undefined })
    this.host.tasks.whenDurable(() => this.followers.emit(String(id)))
  }

  recall({ text, examples }: MiningRequest): Recollection {
    const solved = this.solved()
    const { same, rejected, standing } = verdictsOn(text, solved)
    // A doubt that other examples left open may be settled now, and only a new search can tell.
    const isSettled = (entry: Solved): boolean =>
      entry.verdict === 'accepted' ||
      entry.outcome.rivals.length + entry.outcome.unmatched.length === 0 ||
      isDeepStrictEqual(entry.examples, examples)
    const known = distinct(same.filter(standing).filter(isSettled))
    return {
      known: known.slice(0, miningLimits.known).map(solutionOf),
      rejected: rejected.slice(0, miningLimits.rejected),
      preferences: preferencesOf(solved),
      suggestions: mostAlike(text, solved.filter(standing)).map(entry => ({
        text: entry.text,
        expression: entry.outcome.expression,
        from: entry.id,
      })),
    }
  }

  /** Those with which the user last accepted a program for these words. */
  acceptedExamples(text: string): MiningRequest['examples'] | undefined {
    const { same, standing } = verdictsOn(text, this.solved())
    return same.filter(standing).find(({ verdict }) => verdict === 'accepted')?.examples
  }

  /** What other members may see: the words and the program, and never the examples. */
  shared(text: string): SharedSolution[] {
    const shared = this.solved().filter(entry => entry.isShared)
    return mostAlike(text, shared).map(entry => ({
      ...solutionOf(entry),
      rivals: [],
      settlingInput: undefined,
      text: entry.text,
      isSame: normalForm(entry.text) === normalForm(text),
    }))
  }

  /** The accepted first, and then the newest. */
  private solved(): Solved[] {
    const rankOf = (entry: HistoryEntry): number => Number(entry.verdict === 'accepted')
    return this.entries
      .list()
      .filter((entry): entry is Solved => entry.outcome?.kind === 'found')
      .sort((one, other) => rankOf(other) - rankOf(one))
  }
}

/** An entry is standing unless it, or its program for these words, was rejected. */
function verdictsOn(
  text: string,
  solved: Solved[],
): { same: Solved[]; rejected: Program[]; standing(entry: Solved): boolean } {
  const same = solved.filter(entry => normalForm(entry.text) === normalForm(text))
  const rejected = same.filter(isRejected).map(({ outcome }) => outcome.program)
  const standing = (entry: Solved): boolean =>
    !isRejected(entry) && !rejected.some(it => isDeepStrictEqual(it, entry.outcome.program))
  return { same, rejected, standing }
}

function isRejected({ verdict }: HistoryEntry): boolean {
  return verdict === 'rejected'
}

/** Accepting a program settles the doubts about it. */
function solutionOf({ outcome, verdict }: Solved): Solution {
  const { program, expression, rivals, unmatched, passedOver, settlingInput } = outcome
  if (verdict === 'accepted') return { program, expression, rivals: [], unmatched: [] }
  return { program, expression, rivals, unmatched, passedOver, settlingInput }
}

function mostAlike(text: string, entries: Solved[]): Solved[] {
  const likenessOf = likenessTo(text)
  const alike = entries
    .map(entry => ({ entry, likeness: likenessOf(entry.text) }))
    .filter(({ likeness }) => likeness >= leastLikeness)
    .sort((one, other) => other.likeness - one.likeness)
  return distinct(alike.map(({ entry }) => entry)).slice(0, recordLimits.suggestions)
}

function distinct(entries: Solved[]): Solved[] {
  const seen = new Set<string>()
  return entries.filter(
    ({ outcome }) => !seen.has(outcome.expression) && seen.add(outcome.expression),
  )
}

function preferencesOf(solved: Solved[]): ServiceRequest['preferences'] {
  const balances = new Map<string, number>()
  for (const { verdict, outcome } of solved.filter(entry => entry.verdict)) {
    for (const name of new Set(componentsOf(outcome.program).map(component => component.name)))
      balances.set(name, (balances.get(name) ?? 0) + (verdict === 'accepted' ? 1 : -1))
  }
  return [...balances]
    .sort(([, one], [, other]) => Math.abs(other) - Math.abs(one))
    .slice(0, miningLimits.preferences)
    .map(([name, balance]) => [name, Math.max(-1, Math.min(1, balance / verdictsToFullLiking))])
}
