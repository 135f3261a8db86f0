// Loads the candidates of a search, and lists their functions.
import type { LRUCache } from 'lru-cache'
import { compositionLimits } from '../../../../../agents/apps/mining/formats/composition.ts'
import type { Untried } from '../../../../../agents/apps/packages/sdk/trial.ts'
import type { PackageVersion } from '../../../../../agents/apps/packages/sdk/warehouse.ts'
import { AreError } from '../../../../errors.ts'
import type { Exported } from '../../../packages/functions/exported.ts'
import { trialLimits } from '../../../packages/trial/limits.ts'
import type { Catalogue } from '../../../packages/trial/messages.ts'
import type { Access } from '../../../packages/trial/sandboxes.ts'
import type { Component } from '../../../packages/warehouse/component.ts'
import type { SearchRequest } from '../request.ts'
import type { Wording } from '../words/wording.ts'
import { type Stocked, type Tool, toolsOf } from './tools.ts'

/** By the hashes of a package's files and of its dependencies'. */
export type Catalogues = LRUCache<string, Catalogue>

export type ExportsOf = (held: Component) => Promise<Exported[]>

type Candidate = PackageVersion & Pick<Stocked, 'standing'>

/** What a package counts as for a part that does not name it. */
const unrankedPlace = 8

export class Stocking {
  readonly candidates: Candidate[]
  readonly untried: Untried[] = []
  loaded = 0
  private readonly toolsByCandidate: Tool[][] = []

  constructor(
    private readonly request: SearchRequest,
    private readonly wording: Wording,
    private readonly catalogues: Catalogues,
    private readonly exportsOf: ExportsOf,
  ) {
    this.candidates = candidatesOf(request)
  }

  get isDone(): boolean {
    return this.loaded === this.candidates.length
  }

  get tools(): Tool[] {
    return this.toolsByCandidate.flat()
  }

  async loadUntil(endsAt: number, access: Access): Promise<void> {
    const work = async (): Promise<void> => {
      while (!this.isDone && performance.now() < endsAt) {
        const at = this.loaded++
        const candidate = this.candidates[at] as Candidate
        const { name, version } = candidate
        const stocked = await this.load(candidate, access)
        if (typeof stocked === 'string') this.untried.push({ name, version, reason: stocked })
        else this.toolsByCandidate[at] = toolsOf(stocked, this.wording, this.request)
      }
    }
    await Promise.all(Array.from({ length: trialLimits.threads }, work))
  }

  /** A string says why it cannot be used. */
  private async load(candidate: Candidate, access: Access): Promise<Stocked | string> {
    const info = await access.planner.obtain(candidate)
    if (typeof info === 'string') return info
    try {
      const plan = await access.planner.plan(info)
      const key = plan.map(({ filesHash }) => filesHash).join()
      const known = this.catalogues.get(key)
      const verdict = known ? undefined : await access.perform(plan, { kind: 'catalogue' })
      const catalogue = known ?? verdict?.catalogue
      if (!catalogue) return verdict?.reason ?? 'It does not load.'
      this.catalogues.set(key, catalogue)
      const exports = await this.exportsOf(info)
      return { info, plan, catalogue, exports, standing: candidate.standing }
    } catch (error) {
      if (error instanceof AreError && error.code === 'invalid') return error.message
      throw error
    }
  }
}

/** Best first, with one version of each package. */
function candidatesOf({ parts, spares }: SearchRequest): Candidate[] {
  const placed = [
    ...parts.flatMap(({ candidates }) => candidates.map((it, place) => ({ ...it, place }))),
    ...spares.map((it, at) => ({ ...it, place: 2 + at / 2 })),
  ]
  const byName = new Map<string, Candidate>()
  for (const { name, version, place } of placed.sort((a, b) => a.place - b.place)) {
    if (byName.has(name)) continue
    const ranks = parts.map(({ candidates }) => {
      const rank = candidates.findIndex(candidate => candidate.name === name)
      return rank < 0 ? undefined : rank
    })
    const isSpare = spares.some(spare => spare.name === name)
    const rankElsewhere = place + (isSpare ? 2 : unrankedPlace)
    byName.set(name, { name, version, standing: { ranks, rankElsewhere } })
  }
  return [...byName.values()].slice(0, compositionLimits.packages)
}
