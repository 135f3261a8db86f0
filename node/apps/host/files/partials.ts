// Removes the partial files that a crash or an abandoned copy has left.
import { unlink } from 'node:fs/promises'
import type { AppHost } from '../../app-host.ts'
import { fileLimits } from '../limits.ts'

/** Files are known by their real paths. Whoever begins one must end it. */
export interface Partials {
  begin(path: string): void
  end(path: string, outcome: { isLeft: boolean }): void
}

/** Where no peer keeps track: in a step's process, and in the testing kit. */
export const noPartials: Partials = { begin() {}, end() {} }

export class PartialFiles implements Partials {
  private readonly inUse = new Set<string>()
  private readonly left: ReturnType<AppHost['retention']>

  constructor(private readonly host: Pick<AppHost, 'retention' | 'tasks'>) {
    const rule = { count: fileLimits.partialFiles, ageMs: fileLimits.partialMs }
    this.left = host.retention('partial-file', rule, path => this.remove(path))
  }

  /** Notes it before it exists, since a crash leaves no time to. */
  begin(path: string): void {
    this.inUse.add(path)
    this.left.keep(path)
  }

  end(path: string, { isLeft }: { isLeft: boolean }): void {
    this.inUse.delete(path)
    if (this.host.tasks.stopped) return
    if (isLeft) this.left.keep(path)
    else this.left.spare(path)
  }

  private remove(path: string): void {
    // Its user may have removed it, or its folder.
    if (!this.inUse.has(path)) unlink(path).catch(() => {})
  }
}
