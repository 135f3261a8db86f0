import { existsSync } from 'node:fs'
import pLimit, { type LimitFunction } from 'p-limit'
import { AreError, messageOf } from '../../../../errors.ts'
import { withAnySignal } from '../../../../platform/abort.ts'
import { Maps } from '../../../../platform/store/maps.ts'
import type { AddOptions, AddReport } from '../adding.ts'
import { compareText } from '../component.ts'
import { warehouseLimits } from '../limits.ts'
import type { UpkeepParts } from './parts.ts'
import { type Seen, Watch } from './watch.ts'

interface Running {
  watch: Watch
  ending: AbortController
  inTurn: LimitFunction
}

const all = 'all'

/**
 * The paths that this peer keeps current. They are looked at again and again: the system's own
 * notices run out on a large tree, miss network disks, and say nothing of the time the peer was off.
 */
export class Watches {
  private readonly paths: Maps<true | 'team'>
  private readonly seen: Maps<Seen>
  private readonly running = new Map<string, Running>()

  constructor(private readonly parts: UpkeepParts) {
    this.paths = new Maps(parts.host.store, 'package-watch')
    this.seen = new Maps(parts.host.store, 'package-watch-seen')
    for (const path of this.paths.keys(all)) this.run(path)
  }

  /** Adds what is at the paths now, and goes on watching those that exist. */
  async add(paths: string[], options: AddOptions): Promise<AddReport & { watching: string[] }> {
    const watching = [...new Set(paths)].filter(path => existsSync(path))
    if (new Set([...this.running.keys(), ...watching]).size > warehouseLimits.watches) {
      const message = `A peer watches ${warehouseLimits.watches} paths at most. Watch the folder that holds them, or see \`are unwatch\`.`
      throw new AreError('invalid', message)
    }
    const absent = paths.filter(path => !watching.includes(path))
    const total = await this.parts.warehouse.add(absent, options)
    for (const path of watching) {
      this.paths.put(all, path, options.team ? 'team' : true)
      const { watch, ending, inTurn } = this.running.get(path) ?? this.run(path)
      const report = await withAnySignal([ending.signal, options.signal], signal =>
        inTurn(() => watch.look({ ...options, signal }, true)),
      )
      total.added += report.added
      total.unchanged += report.unchanged
      total.skipped = total.skipped.concat(report.skipped)
    }
    return { ...total, watching }
  }

  /** Its packages stay. */
  async remove(path: string): Promise<void> {
    const running = this.running.get(path)
    if (!running)
      throw new AreError('not-found', `${path} is not watched. \`are watches\` lists what is.`)
    running.ending.abort(new AreError('conflict', `${path} is no longer watched.`))
    await running.inTurn(() => {
      this.running.delete(path)
      this.paths.delete(all, path)
      this.seen.clear(path)
    })
  }

  list(): ReturnType<Watch['status']>[] {
    const watches = [...this.running.values()].map(({ watch }) => watch.status())
    return watches.sort((a, b) => compareText(a.path, b.path))
  }

  private run(path: string): Running {
    const watch = new Watch(this.parts, this.seen, path)
    const running = { watch, ending: new AbortController(), inTurn: pLimit(1) }
    this.running.set(path, running)
    this.lookLater(running, 0)
    return running
  }

  private lookLater(running: Running, restMs: number): void {
    const { tasks, log } = this.parts.host
    const { watchRestFactor, watchRestMs } = warehouseLimits
    const { watch, ending, inTurn } = running
    const ends = [ending.signal, this.parts.halted]
    const look = async (): Promise<void> => {
      try {
        const team = this.paths.get(all, watch.path) === 'team'
        const { added } = await withAnySignal(ends, signal =>
          inTurn(() => watch.look({ signal, team })),
        )
        if (added > 0) log.info({ path: watch.path, added }, 'Added what changed in a watched path')
        this.lookLater(running, watch.scanMs * (watch.isUnsettled ? 1 : watchRestFactor))
      } catch (error) {
        if (ends.some(end => end.aborted)) return
        log.warn({ path: watch.path }, `A watched path was not brought in: ${messageOf(error)}`)
        this.lookLater(running, watchRestMs.most)
      }
    }
    const delayMs = Math.min(Math.max(restMs, watchRestMs.least), watchRestMs.most)
    tasks.after(delayMs, () => tasks.detach(look))
  }
}
