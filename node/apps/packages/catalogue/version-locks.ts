import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { PublicKey } from '../../../../crypto/keys.ts'
import { AreError } from '../../../errors.ts'
import { defineCall } from '../../../kernel/base/calls.ts'
import type { Member } from '../../../network/membership/members.ts'
import type { Link } from '../../../network/transport/network.ts'
import type { AppHost } from '../../app-host.ts'
import { catalogueLimits } from './limits.ts'
import type { CatalogueSync } from './sync.ts'
import { connectedTeamOf, rankedFor, requireTeammate } from './team.ts'

const request = z.object({ id: z.string().max(471), ticket: z.uuid() })
type Request = z.infer<typeof request>

const lockVersion = defineCall({
  name: 'catalogue-lock',
  request,
  /** Who has it, if the caller has not got it. */
  answer: z.object({ owner: z.string().optional() }),
})

const unlockVersion = defineCall({ name: 'catalogue-unlock', request, answer: z.object({}) })

interface Lock {
  ticket: string
  owner: PublicKey
  link: Link | undefined
  endsAt: number
}

/**
 * Lets one of the connected peers publish a version at a time. All take its locks at the same few
 * members in the same order, so they cannot deadlock, and the second learns of the first's fact.
 */
export class VersionLocks {
  private readonly locks = new Map<string, Lock>()

  constructor(
    private readonly host: AppHost,
    private readonly sync: CatalogueSync,
  ) {
    const { calls, clock, network } = host
    calls.serve(lockVersion, ({ id, ticket }, from) => {
      requireTeammate(host, from)
      for (const [key, { owner, link, endsAt }] of this.locks)
        if (network.link(owner) !== link || clock.now() > endsAt) this.locks.delete(key)
      const held = this.locks.get(id)
      if (held && held.ticket !== ticket) return { owner: host.nameOf(held.owner) }
      const endsAt = clock.now() + catalogueLimits.lockMs
      this.locks.set(id, { ticket, owner: from, link: network.link(from), endsAt })
      return {}
    })
    calls.serve(unlockVersion, ({ id, ticket }) => {
      if (this.locks.get(id)?.ticket === ticket) this.locks.delete(id)
      return {}
    })
  }

  /** The work starts with all the arbiters' facts, and they have its own before the next starts. */
  async hold<T>(id: string, work: () => Promise<T>): Promise<T> {
    const { host, sync } = this
    const request = { id, ticket: randomUUID() }
    const asked: Member[] = []
    const arbiters: Member[] = []
    try {
      for (const member of rankedFor(id, connectedTeamOf(host))) {
        if (arbiters.length === catalogueLimits.arbiters) break
        asked.push(member)
        if (await this.take(member, request)) arbiters.push(member)
      }
      const others = arbiters.filter(({ key }) => key !== host.members.self.key)
      await Promise.all(others.map(({ key }) => sync.pull(key)))
      return await work()
    } finally {
      for (const { key } of asked)
        host.tasks.detach(async () => void (await host.calls.attempt(key, unlockVersion, request)))
    }
  }

  /** Resolves with false if that member does not answer. */
  private async take({ key }: Member, request: Request): Promise<boolean> {
    const { calls, signals, halted } = this.host
    const { arbiterMs, lockWaitMs, lockRetryMs } = catalogueLimits
    for (let waitedMs = 0; ; waitedMs += lockRetryMs) {
      const answer = await calls.attempt(key, lockVersion, request, arbiterMs)
      if (answer?.owner === undefined) return answer !== undefined
      if (waitedMs >= lockWaitMs) {
        const message = `${answer.owner} is publishing ${request.id} at this moment. Give this one a new version.`
        throw new AreError('conflict', message)
      }
      halted.throwIfAborted()
      await signals.wait([], lockRetryMs)
    }
  }
}
