// What this peer does as the asker's.
import { basename } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { isSilence } from '../../../kernel/base/calls.ts'
import type { AppHost } from '../../app-host.ts'
import { namesOf } from '../files/confinement.ts'
import type { SharedFolders } from '../files/shared-folders.ts'
import { Ends } from './ends.ts'
import { copyLimits } from './limits.ts'
import { type Asker, type Copied, type CopyProgress, hear, offerCall, tell } from './messages.ts'
import { meansInside, type Place } from './place.ts'
import { Sides } from './sides.ts'

export interface Copy {
  source: Place
  target: Place
  asker: Asker
  signal: AbortSignal
  onProgress?(progress: CopyProgress): void
  /** Whether a peer that is off at the start is waited for, as one is after a break. */
  waits: boolean
}

export class Copier {
  private readonly slots = pLimit(copyLimits.askedAtOnce)

  private constructor(
    private readonly host: AppHost,
    private readonly sides: Sides,
    private readonly ends: Ends,
  ) {}

  static async open(host: AppHost, folders: SharedFolders): Promise<Copier> {
    const sides = new Sides(host, folders)
    const ends = new Ends(host, sides)
    await ends.serve()
    return new Copier(host, sides, ends)
  }

  copy(copy: Copy): Promise<Copied> {
    return this.slots(() => this.persevere(copy))
  }

  /** Only a try that gets further than all before it renews the patience, so the tries are bounded. */
  private async persevere(copy: Copy): Promise<Copied> {
    const { calls } = this.host
    const isInReach = [copy.source, copy.target].every(it => calls.canReach(this.peerOf(it)))
    let [furthest, furthestBefore] = [-1, -1]
    let deadline: number | undefined
    const onProgress = (progress: CopyProgress): void => {
      furthest = Math.max(furthest, progress.bytes + progress.files)
      copy.onProgress?.(progress)
    }
    for (; ; await setTimeout(copyLimits.retryMs, 0, { signal: copy.signal })) {
      copy.signal.throwIfAborted()
      try {
        return await this.attempt(copy, onProgress)
      } catch (error) {
        if (!isSilence(error) || !(isInReach || copy.waits) || this.host.halted.aborted) throw error
        if (deadline === undefined || furthest > furthestBefore)
          deadline = performance.now() + copyLimits.patienceMs
        furthestBefore = furthest
        if (performance.now() < deadline) continue
        const advice = 'The same copy again goes on from where this one stopped.'
        throw new AreError('unreachable', `${(error as Error).message} ${advice}`)
      }
    }
  }

  private async attempt(
    { source, target, asker, signal }: Copy,
    onProgress: (progress: CopyProgress) => void,
  ): Promise<Copied> {
    const { host, sides, ends } = this
    const [from, to] = [this.peerOf(source), this.peerOf(target)]
    const offer =
      'local' in source
        ? await ends.offer(sides.localSource(source.local), to)
        : await host.calls.call(from, offerCall, { ...source, asker, to })
    const name =
      'local' in source ? basename(source.local) : (namesOf(source.path).at(-1) ?? source.share)
    const isInside = meansInside('local' in target ? target.local : target.path)
    const pull = { ...offer, from, name, isInside }
    if ('local' in target)
      return ends.pull(sides.localTarget(target.local, signal), pull, onProgress)
    return ends.withStream(to, signal, async stream => {
      tell(stream, { kind: 'order', asker, share: target.share, path: target.path, pull })
      for (;;) {
        const news = await hear(stream, 'progress', 'copied')
        if (news.kind === 'copied') return news.copied
        onProgress(news.progress)
      }
    })
  }

  private peerOf(place: Place): PublicKey {
    const { members } = this.host
    if ('local' in place) return members.self.key
    const member = members.named(place.peer)
    if (member) return member.key
    const message = `No peer is named ${JSON.stringify(place.peer)}. \`are peers\` lists them. Write a local path with a colon as ./NAME.`
    throw new AreError('not-found', message)
  }
}
