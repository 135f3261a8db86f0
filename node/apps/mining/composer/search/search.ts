// One search from its first slice to its outcome: loads, explores, confirms and reports.

import { inspect, isDeepStrictEqual } from 'node:util'
import type {
  Composed,
  CompositionOutcome,
  CompositionProgress,
  Shortfall,
} from '../../../../../agents/apps/mining/formats/composition.ts'
import type { Untried } from '../../../../../agents/apps/packages/sdk/trial.ts'
import { literalOf } from '../../../../../agents/formats/literal.ts'
import { shortened } from '../../../../../agents/formats/shortened.ts'
import { trialLimits } from '../../../packages/trial/limits.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import { oneLine } from '../../../packages/warehouse/manifest.ts'
import { expressionOf } from '../code/module-source.ts'
import { validate } from '../code/validation.ts'
import { composerLimits } from '../limits.ts'
import { programSchema } from '../program-schema.ts'
import type { SearchRequest } from '../request.ts'
import { Wording } from '../words/wording.ts'
import { type Call, type Derivation, programOf } from './derivation.ts'
import { doubtsAbout } from './doubts.ts'
import { Exploration } from './exploration.ts'
import { compareOnVariants } from './rivals.ts'
import { type Catalogues, type ExportsOf, Stocking } from './stocking.ts'

/** After a fit the search goes on for a better one: for this many calls, and as many as it took. */
const afterFit = { least: 1000, most: 6000 }
/** Of a part's words. With less, the closest attempt is taken not to do that part. */
const matchedShare = 1 / 3
/** Most requests are solved sooner. After this many calls, or this time, it says what it lacks. */
const overdue = { probes: 4000, ms: 1500 }
const keptFits = 32
const shownChars = 200

export class Search {
  private readonly wording: Wording
  private readonly stocking: Stocking
  private exploration: Exploration | undefined
  private probesAtFit: number | undefined
  private falseFits = 0
  private spentMs = 0

  constructor(
    private readonly request: SearchRequest,
    catalogues: Catalogues,
    exportsOf: ExportsOf,
  ) {
    this.wording = new Wording(request.parts)
    this.stocking = new Stocking(request, this.wording, catalogues, exportsOf)
  }

  get untried(): Untried[] {
    return this.stocking.untried
  }

  get progress(): CompositionProgress {
    const { loaded, candidates, tools } = this.stocking
    const { probes: calls = 0, fits: [best] = [] } = this.exploration ?? {}
    const counts = { loaded, packages: candidates.length, functions: tools.length, calls }
    if (best) return { ...counts, expression: this.composed(best).expression }
    const isOverdue = calls >= overdue.probes || this.spentMs >= overdue.ms
    return this.exploration && isOverdue
      ? { ...counts, shortfall: this.shortfall(this.exploration) }
      : counts
  }

  /** Works for about a second. */
  async slice(access: Access): Promise<CompositionOutcome | undefined> {
    const endsAt = performance.now() + trialLimits.sliceMs
    await this.stocking.loadUntil(endsAt, access)
    if (!this.stocking.isDone) return undefined
    this.exploration ??= new Exploration(this.request, this.wording, this.stocking.tools)
    const { exploration } = this
    while (performance.now() < endsAt) {
      const [best] = exploration.fits
      if (best && (this.isSpent(exploration) || this.isSettled(exploration, best))) {
        const found = await this.confirm(exploration, best, access)
        if (found) return found
      } else if (this.isSpent(exploration)) return this.failure(exploration)
      else await this.explore(exploration, access)
      if (this.falseFits >= composerLimits.falseFits) return this.failure(exploration)
    }
    return undefined
  }

  private async explore(exploration: Exploration, access: Access): Promise<void> {
    const startedAt = performance.now()
    await exploration.advance(access)
    this.spentMs += performance.now() - startedAt
    const { fits, judge } = exploration
    const ranked = fits.toSorted((a, b) => judge.scoreOf(a) - judge.scoreOf(b)).slice(0, keptFits)
    fits.splice(0, fits.length, ...ranked.filter(fit => this.isAllowed(fit)))
    if (fits.length > 0) this.probesAtFit ??= exploration.probes
  }

  private isAllowed(fit: Derivation): boolean {
    const { data: program } = programSchema.safeParse(this.programOf(fit))
    return !!program && !this.request.rejected.some(other => isDeepStrictEqual(other, program))
  }

  private isSpent({ probes, keptChars, leastCost }: Exploration): boolean {
    const { effort } = this.request
    return (
      leastCost === Infinity ||
      probes >= composerLimits.probes[effort] ||
      keptChars >= composerLimits.keptChars ||
      this.spentMs >= composerLimits.searchMs[effort]
    )
  }

  private isSettled({ probes, leastCost, judge }: Exploration, best: Derivation): boolean {
    const { probesAtFit = 0 } = this
    const since = probes - probesAtFit
    if (since < afterFit.least) return false
    return (
      leastCost > judge.scoreOf(best) - judge.headStartOf(best) ||
      since >= afterFit.most + probesAtFit
    )
  }

  private async confirm(
    { fits, mentions, maxChars }: Exploration,
    best: Derivation,
    access: Access,
  ): Promise<CompositionOutcome | undefined> {
    const { request, wording, stocking } = this
    const { examples, text } = request
    const composed = this.composed(best)
    if (
      typeof (await validate({ program: composed.program, examples, text }, access)) === 'string'
    ) {
      fits.shift()
      this.falseFits++
      return undefined
    }
    const others = fits.slice(1).map(({ origin }) => origin as Call)
    const last = best.origin as Call
    const compared = await compareOnVariants(last, others, { examples, maxChars }, access)
    const { tools, untried } = stocking
    const doubts = doubtsAbout(last, { request, wording, mentions, tools, untried })
    const isSure = doubts.unmatched.length + doubts.unusedWords.length === 0
    const settlingInput = isSure ? undefined : compared.settlingInput
    return { kind: 'found', ...composed, rivals: compared.rivals, ...doubts, settlingInput }
  }

  private failure(exploration: Exploration): CompositionOutcome {
    return { kind: 'none', ...this.shortfall(exploration) }
  }

  private shortfall({ closest, judge }: Exploration): Shortfall {
    const { parts } = this.request
    const shares = judge.sharesOf(closest?.derivation.covered ?? 0, parts.length)
    const unmatched = [...shares.keys()].filter(part => (shares[part] as number) < matchedShare)
    const missing = unmatched.length > 0 ? unmatched : [shares.lastIndexOf(Math.min(...shares))]
    if (!closest) return { missing }
    const results = closest.derivation.value.results.map(shown)
    return { missing, closest: { ...this.composed(closest.derivation), results } }
  }

  private programOf({ origin }: Derivation): Composed['program'] {
    return programOf(origin as Call, this.exploration?.inputs.length ?? 0)
  }

  private composed(derivation: Derivation): Composed {
    const program = this.programOf(derivation)
    return { program, expression: expressionOf(program, this.request.examples) }
  }
}

function shown(result: unknown): string {
  let text: string
  try {
    text = literalOf(result)
  } catch {
    text = oneLine(inspect(result), shownChars)
  }
  return shortened(text, shownChars)
}
