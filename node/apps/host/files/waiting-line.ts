import pLimit, { type LimitFunction } from 'p-limit'
import { AreError } from '../../../errors.ts'
import { fileLimits } from '../../../limits.ts'

/**
 * Lets a few calls at the disk at a time, so that a slow share cannot take all the threads that the
 * store needs too. Each agent has one place in the line, so that none crowds out the others.
 */
export class WaitingLine {
  private readonly disk = pLimit(fileLimits.callsAtOnce)
  private readonly agents = new Map<string, { place: LimitFunction; calls: number }>()
  private calls = 0

  async run<T>(agent: string, work: () => Promise<T>): Promise<T> {
    const own = this.agents.get(agent) ?? { place: pLimit(1), calls: 0 }
    if (this.calls >= fileLimits.waitingCalls) {
      throw new AreError('conflict', 'Too many reads of shared files are waiting. Try again later.')
    }
    this.agents.set(agent, own)
    this.calls++
    own.calls++
    try {
      return await own.place(() => this.disk(work))
    } finally {
      this.calls--
      if (--own.calls === 0) this.agents.delete(agent)
    }
  }
}
