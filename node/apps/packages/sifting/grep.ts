import type { Pattern } from '../../../../agents/apps/packages/formats/search.ts'
import type { GrepHit, Slice } from '../../../../agents/apps/packages/sdk/search.ts'
import { messageOf } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import { LazyThread } from '../../../platform/threads/lazy-thread.ts'
import { isTimeout } from '../../../platform/threads/thread.ts'
import { isTree } from '../source/tree.ts'
import type { Component } from '../warehouse/component.ts'
import type { GrepOrder, Grepped, Grepping } from './grep-package.ts'
import { siftingLimits } from './limits.ts'
import type { Walk } from './slice.ts'

/** Searches source on a thread of its own. Searches take turns there, a package at a time. */
export class Grep {
  private readonly thread = new LazyThread<Grepping>({
    entry: 'grep-worker',
    idleMs: siftingLimits.threadIdleMs,
    resourceLimits: { maxOldGenerationSizeMb: siftingLimits.threadHeapMiB },
  })

  async run(pattern: Pattern, walk: Walk<GrepHit>, signal: AbortSignal): Promise<Slice<GrepHit>> {
    for (let held = walk.next(); held; held = walk.next()) {
      const order = { tarball: walk.searchable.tarballPath(held), pattern }
      const grepped = await this.ask(order, signal)
      const { lines, lineCount, fault = unreadIn(held), isTooSlow } = grepped
      if (isTooSlow) walk.tooSlow(held, fault)
      // One line makes it a hit, whatever the rest of it holds.
      else if (lineCount > 0)
        walk.decided({ name: held.name, version: held.version, lines, lineCount })
      else if (fault) walk.undecided(held, fault)
      else walk.decided(undefined)
    }
    return walk.end(
      'The pattern was too slow for several packages, and was given up. Avoid nested repeats such as (a+)+, and .* at its start.',
    )
  }

  close(): Promise<void> {
    return this.thread.stop()
  }

  private async ask(order: GrepOrder, signal: AbortSignal): Promise<Grepped> {
    try {
      return await this.thread.call(order, { signal, timeoutMs: siftingLimits.packageMs })
    } catch (error) {
      signal.throwIfAborted()
      const fault = isTimeout(error)
        ? `Searching it took over ${siftingLimits.packageMs / second} s.`
        : messageOf(error)
      return { lines: [], lineCount: 0, fault, isTooSlow: true }
    }
  }
}

/** Secrets and links are no part of a tree, but a file that could not be copied is. */
function unreadIn(held: Component): string {
  const unread = isTree(held) ? held.leftOut.find(({ isUnread }) => isUnread) : undefined
  return unread ? `${unread.path} was not copied: ${unread.reason}.` : ''
}
