import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'
import type { Sightings } from '../directory/sightings.ts'
import type { Courier } from '../mail/courier.ts'
import type { Outboxes } from '../mail/outboxes.ts'
import type { Bundles } from '../persistence/bundles.ts'
import type { FirstArrivals } from '../persistence/first-arrivals.ts'
import type { Transfer } from '../persistence/resident.ts'
import { type AgentId, idOf, type Resident, type Traveller } from '../persistence/resident.ts'
import { recordOf } from '../persistence/residents.ts'
import type { Credits } from '../security/credits.ts'
import type { EndingParts } from './ending.ts'
import { windUp } from './ending.ts'
import type { Action, LifeEvent, Write } from './events.ts'
import { remindHome } from './resumption.ts'
import { step } from './step.ts'

export interface LifecycleParts extends EndingParts {
  store: Store
  log: Log
  members: Members
  credits: Credits
  bundles: Bundles
  firstArrivals: FirstArrivals
  sightings: Sightings
  outboxes: Outboxes
  courier: Courier
  jobs: { resume(id: AgentId): void; abort(id: AgentId): void }
  stepDispatcher: EndingParts['stepDispatcher'] & LifecycleParts['jobs']
  scheduler: { wake(id: AgentId): void }
  streaks: { forget(id: AgentId): void }
  latestCopies: { forget(id: AgentId): void }
  recovery: { inquire(id: AgentId): void }
  departures: { forget(id: AgentId): void }
  transfers: {
    close(transfer: Transfer): void
    forget(transfer: Transfer, outcome: 'left' | 'stayed'): void
  }
}

/** Drives `step.ts`. Only through here does a copy of an agent come, change its phase or go. */
export class Lifecycle {
  constructor(private readonly parts: LifecycleParts) {}

  /** Takes in an agent, in place of any older copy. The caller's transaction adds its belongings. */
  admit(traveller: Traveller, launch: Signed, position: Position): Resident {
    const { residents, bundles, credits, members } = this.parts
    const id = idOf(traveller)
    const expiry = this.parts.firstArrivals.bound(launch, traveller.expiry)
    const record = recordOf({ ...traveller, expiry }, launch, position)
    // The older copy may be the bundle's only holder.
    bundles.hold(record.bundle)
    if (residents.get(id)) this.tell(id, { kind: 'replaced' })
    residents.add(record, launch)
    credits.occupy(record.owner, { agents: 1 })
    const isThere = members.named(record.detour ?? '')?.key === members.self.key
    this.tell(id, { kind: 'admitted', position, isThere })
    return residents.require(id)
  }

  /** The writes join the caller's transaction, and the actions wait until that has succeeded. */
  tell(id: AgentId, event: LifeEvent): void {
    const { residents, store } = this.parts
    const before = residents.require(id)
    const { agent, writes, actions } = step(before, event)
    store.atomically(() => {
      if (agent && agent !== before) residents.save(agent)
      for (const write of writes) this.write(id, agent ?? before, write)
      for (const action of actions) store.afterCommit(() => this.act(id, before.name, action))
    })
  }

  /** Passes the directory's news to the copy that is here, if there is one. */
  positionLearned(id: AgentId, position: Position): void {
    const { residents, members } = this.parts
    const isHere = position.peer === members.self.key
    if (residents.get(id)) this.tell(id, { kind: 'positionLearned', position, isHere })
  }

  private write(id: AgentId, agent: Resident, write: Write): void {
    const { residents, positions, transfers, backlog, reporter, post } = this.parts
    const { name } = agent
    switch (write.kind) {
      case 'place':
        residents.place(id, write.position)
        positions.learn(name, write.position)
        return
      case 'closeTransfer':
        transfers.close(write.transfer)
        return
      case 'queue':
        backlog.urgent.push(id, write.event)
        return
      case 'report':
        reporter.report(id, write.report)
        return
      case 'reportPosition':
        reporter.moved(name, write.position)
        return
      case 'log':
        reporter.log(id, [write.line], write.level)
        return
      case 'tellParent':
        post.notify(write.parent, {}, { reason: write.reason, receiver: name, arrived: 'no' })
        return
      case 'tellOwner':
        reporter.tellOwner(id, write.text, write.agent)
        return
      case 'remindHome':
        remindHome(this.parts, id)
        return
      case 'windUp':
        windUp(this.parts, agent, write.outcome, write.error)
        return
      case 'returnMail': {
        const reason = `The message reached a copy of ${name} that was out of date, and has been dropped.`
        for (const message of [...this.parts.inboxes.waiting(id)])
          post.bounce(message, { reason, receiver: name, arrived: 'unconfirmed' })
        return
      }
      case 'erase':
        this.erase(id, agent)
        return
    }
  }

  private erase(id: AgentId, { name, owner, weight, bundle, journal }: Resident): void {
    const { inboxes, outboxes, timers, conversations, backlog } = this.parts
    const { residents, credits, bundles, positions } = this.parts
    for (const part of [inboxes, outboxes, timers, conversations, backlog]) part.clear(id)
    if (journal) for (const part of [this.parts.journals, this.parts.pendingSteps]) part.clear(id)
    residents.delete(id)
    credits.occupy(owner, { agents: -1, bytes: -weight })
    bundles.release(bundle)
    positions.keepPointer(name)
  }

  private act(id: AgentId, name: string, action: Action): void {
    const { courier, jobs, transfers, departures, streaks } = this.parts
    const { sightings, recovery, scheduler, log } = this.parts
    switch (action.kind) {
      case 'startMail':
        courier.resume(id)
        return
      case 'stopMail':
        courier.halt(id)
        return
      case 'startJobs':
        jobs.resume(id)
        this.parts.stepDispatcher.resume(id)
        return
      case 'abortJobs':
        jobs.abort(id)
        this.parts.stepDispatcher.abort(id)
        return
      case 'forgetTransfer':
        transfers.forget(action.transfer, action.outcome)
        return
      case 'forgetDeparture':
        departures.forget(id)
        return
      case 'forgetStreak':
        streaks.forget(id)
        return
      case 'forgetCopy':
        this.parts.latestCopies.forget(id)
        return
      case 'announce':
        sightings.noticed(name)
        return
      case 'inquire':
        recovery.inquire(id)
        return
      case 'warn':
        log.warn({ agent: name }, action.message)
        return
      case 'wake':
        scheduler.wake(id)
        return
    }
  }
}
