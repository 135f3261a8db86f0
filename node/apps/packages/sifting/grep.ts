import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import type { Pattern } from '../../../../agents/apps/packages/formats/search.ts'
import type { GrepHit, Slice } from '../../../../agents/apps/packages/sdk/search.ts'
import { hasCode, messageOf } from '../../../errors.ts'
import { second } from '../../../limits.ts'
import { distFile } from '../../../platform/sandbox/dist-file.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import type { GrepOrder, Grepped } from './grep-package.ts'
import { siftingLimits } from './limits.ts'
import type { Walk } from './slice.ts'

/** Searches source on a thread of its own. Searches take turns there, a package at a time. */
export class Grep {
  private readonly oneAtATime = pLimit(1)
  private worker: Worker | undefined
  private idle: NodeJS.Timeout | undefined

  constructor(private readonly warehouse: Warehouse) {}

  async run(pattern: Pattern, walk: Walk<GrepHit>, signal: AbortSignal): Promise<Slice<GrepHit>> {
    for (let held = walk.next(); held; held = walk.next()) {
      const order = { tarball: this.warehouse.tarballPath(held), pattern }
      const grepped = await this.oneAtATime(() => this.ask(order, signal))
      const { lines, lineCount, fault = '', isTooSlow } = grepped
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

  async close(): Promise<void> {
    const { worker } = this
    this.worker = undefined
    await worker?.terminate()
  }

  private async ask(order: GrepOrder, signal: AbortSignal): Promise<Grepped> {
    signal.throwIfAborted()
    clearTimeout(this.idle)
    this.worker ??= new Worker(distFile('grep-worker.js'), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: siftingLimits.threadHeapMiB },
    })
    // While it is idle it keeps no process alive; a listener for its answer does.
    this.worker.unref()
    this.worker.postMessage(order)
    const late = new AbortController()
    const timer = setTimeout(() => late.abort(), siftingLimits.packageMs)
    try {
      const either = AbortSignal.any([signal, late.signal])
      return (await once(this.worker, 'message', { signal: either }))[0]
    } catch (error) {
      await this.close()
      signal.throwIfAborted()
      const fault = hasCode(error, 'ABORT_ERR')
        ? `Searching it took over ${siftingLimits.packageMs / second} s.`
        : messageOf(error)
      return { lines: [], lineCount: 0, fault, isTooSlow: true }
    } finally {
      clearTimeout(timer)
      this.idle = setTimeout(() => void this.close(), siftingLimits.threadIdleMs).unref()
    }
  }
}
