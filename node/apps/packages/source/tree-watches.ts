import { messageOf } from '../../../errors.ts'
import type { AppHost } from '../../app-host.ts'
import { sourceLimits } from './limits.ts'
import type { SourceTrees } from './source-trees.ts'

/** Looks at each watched tree again and again, as a watch of packages does and for its reasons. */
export class TreeWatches {
  private readonly running = new Set<string>()
  private readonly problems = new Map<string, string>()

  constructor(
    private readonly host: AppHost,
    private readonly trees: SourceTrees,
  ) {
    this.startNew()
    trees.onChange(() => this.startNew())
  }

  /** Why the copy of a watched tree may be out of date. */
  problemOf(folder: string): string | undefined {
    return this.isWatched(folder) ? this.problems.get(folder) : undefined
  }

  private isWatched(folder: string): boolean {
    return this.trees.list().some(({ tree, isWatched }) => tree === folder && isWatched)
  }

  private startNew(): void {
    for (const { tree, isWatched } of this.trees.list()) {
      if (!isWatched || this.running.has(tree)) continue
      this.running.add(tree)
      this.lookLater(tree, 0)
    }
  }

  private lookLater(folder: string, restMs: number): void {
    const { least, most } = sourceLimits.watchRestMs
    const { tasks } = this.host
    tasks.after(Math.min(Math.max(restMs, least), most), () =>
      tasks.detach(() => this.look(folder)),
    )
  }

  private async look(folder: string): Promise<void> {
    if (!this.isWatched(folder)) {
      this.running.delete(folder)
      this.problems.delete(folder)
      return
    }
    const startedAt = performance.now()
    let lookMs: number
    try {
      lookMs = await this.trees.refresh(folder, this.host.halted)
      this.problems.delete(folder)
    } catch (error) {
      lookMs = performance.now() - startedAt
      this.problems.set(folder, messageOf(error))
    }
    this.lookLater(folder, lookMs * sourceLimits.watchRestFactor)
  }
}
