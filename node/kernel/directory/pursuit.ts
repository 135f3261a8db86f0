import { homeOf, localNameOf } from '../../../agents/formats/names.ts'
import type { Position } from '../../../migration/position.ts'
import { directoryLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Calls } from '../base/calls.ts'
import type { Signals } from '../base/signals.ts'
import { isDesk } from '../persistence/desks.ts'
import type { Positions } from './positions.ts'
import { type Attempt, type DeadEnd, firstAttempt, nextStep, type Situation } from './route.ts'
import type { Sightings } from './sightings.ts'

export interface PursuitParts {
  members: Members
  signals: Signals
  calls: Calls
  positions: Positions
  sightings: Sightings
}

export type Reached<T> = { kind: 'found'; value: T } | DeadEnd

/** Resolves with undefined if the agent is not there, after learning any newer position. */
export type Visit<T> = (position: Position) => Promise<T | undefined>

/** Carries out the steps of `route.ts`, to do something at the peer where an agent is. */
export class Pursuit {
  private readonly underWay = new Map<string, number>()

  constructor(private readonly parts: PursuitParts) {}

  isUnderWay(name: string): boolean {
    return this.underWay.has(name)
  }

  async reach<T>(name: string, visit: Visit<T>): Promise<Reached<T>> {
    if (!this.hasLead(name)) return { kind: 'unknown' }
    this.underWay.set(name, (this.underWay.get(name) ?? 0) + 1)
    try {
      return await this.follow(name, visit)
    } finally {
      const others = (this.underWay.get(name) ?? 1) - 1
      if (others > 0) this.underWay.set(name, others)
      else this.underWay.delete(name)
      this.parts.signals.raise(`pursued:${name}`)
    }
  }

  /** An agent outlives a home that has left the network, if it is at a peer that has not. */
  private hasLead(name: string): boolean {
    const { members, positions } = this.parts
    if (members.named(homeOf(name))) return true
    const known = positions.get(name)
    return known !== undefined && members.get(known.peer) !== undefined
  }

  private async follow<T>(name: string, visit: Visit<T>): Promise<Reached<T>> {
    const { sightings, signals } = this.parts
    const attempt: Attempt = { ...firstAttempt }
    for (;;) {
      const step = nextStep(attempt, this.situationOf(name))
      switch (step.kind) {
        case 'visit': {
          const value = await visit(step.position)
          if (value !== undefined) return { kind: 'found', value }
          attempt.visits++
          attempt.missedAt = step.position
          break
        }
        case 'askHome':
          await sightings.askHome(name)
          attempt.askedHome = true
          break
        case 'seek':
          attempt.sought = await sightings.seek(name)
          attempt.missedAt = undefined
          break
        case 'awaitSighting':
          attempt.awaitedSighting = true
          if (await signals.wait([`sighted:${name}`], directoryLimits.sightingMs)) {
            attempt.missedAt = undefined
          }
          break
        default:
          return step
      }
    }
  }

  private situationOf(name: string): Situation {
    const { positions, calls, members } = this.parts
    const known = positions.get(name)
    const home = members.named(homeOf(name))
    const isChild = localNameOf(name).includes('.')
    return {
      known,
      reachable: known !== undefined && calls.canReach(known.peer),
      homeReachable: home !== undefined && calls.canReach(home.key),
      kind: isDesk(name) ? 'desk' : isChild ? 'child' : 'launched',
    }
  }
}
