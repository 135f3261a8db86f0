import { randomUUID } from 'node:crypto'
import { messageOf } from '../../errors.ts'
import { callLimits, moveLimits, second, snifferLimits } from '../../limits.ts'
import type { Member, Members } from '../../network/membership/members.ts'
import type { Network } from '../../network/transport/network.ts'
import type { Calls } from '../base/calls.ts'
import type { PeerClock } from '../base/peer-clock.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Authority } from '../security/authority.ts'
import type { Traffic, TrafficFilter } from './traffic.ts'
import { sniff, stopSniffing } from './watches.ts'

export interface SnifferParts {
  clock: PeerClock
  network: Network
  members: Members
  authority: Authority
  tasks: Tasks
  calls: Calls
}

export interface Coverage {
  watched: string[]
  /** What arrives at these peers is not seen. */
  unwatched: { peer: string; reason: string }[]
}

export interface Sniffed {
  /** In order of time. */
  traffic: Traffic[]
  /** How many were left out since the last batch, because they came too fast. */
  dropped: number
  /** Present in the first batch, and whenever it has changed. */
  coverage?: Coverage | undefined
}

const retryMs = 5 * second

/** The watching end: gathers what this peer's user may see from every member in reach. */
export class Sniffer {
  private readonly id = randomUUID()
  private readonly following = new Set<string>()
  /** By peer's name, why it is not watched; null if it is. */
  private readonly troubles = new Map<string, string | null>()
  private traffic: Traffic[] = []
  private dropped = 0
  private toldCoverage = ''
  private isStopped = false

  constructor(
    private readonly parts: SnifferParts,
    private readonly filter: TrafficFilter,
  ) {}

  /** Takes up the members that have come into reach, and returns the news, if there is any. */
  take(): Sniffed | undefined {
    const members = this.parts.members.all()
    for (const member of members) this.consider(member)
    const coverage = this.coverageOf(members)
    const told = coverage ? JSON.stringify(coverage) : this.toldCoverage
    const isChanged = told !== this.toldCoverage
    if (!isChanged && this.traffic.length + this.dropped === 0) return undefined
    const traffic = this.traffic.sort((one, other) => one.at - other.at)
    const batch = { traffic, dropped: this.dropped, coverage: isChanged ? coverage : undefined }
    this.toldCoverage = told
    this.traffic = []
    this.dropped = 0
    return batch
  }

  stop(): void {
    this.isStopped = true
    for (const peer of this.following)
      void this.parts.calls.call(peer, stopSniffing, { id: this.id }).catch(() => {})
  }

  /** Undefined until each peer has answered or failed to. */
  private coverageOf(members: Member[]): Coverage | undefined {
    const coverage: Coverage = { watched: [], unwatched: [] }
    for (const { name: peer } of members) {
      const reason = this.troubles.get(peer)
      if (reason === undefined) return undefined
      if (reason === null) coverage.watched.push(peer)
      else coverage.unwatched.push({ peer, reason })
    }
    return coverage
  }

  private consider(member: Member): void {
    const { calls, network, tasks } = this.parts
    if (this.following.has(member.key)) return
    if (!calls.canReach(member.key)) this.troubles.set(member.name, 'It is not connected.')
    // Dialling every member would make a full mesh of a large network.
    else if (network.link(member.key)?.onStandby)
      this.troubles.set(member.name, 'It is watched once a link to it opens.')
    else {
      this.following.add(member.key)
      void this.follow(member).catch(error => {
        this.troubles.set(member.name, messageOf(error))
        tasks.after(retryMs, () => this.following.delete(member.key))
      })
    }
  }

  private async follow({ key, name }: Member): Promise<void> {
    const { calls, authority, clock, network, tasks } = this.parts
    const mandates = authority.allMandates().slice(0, snifferLimits.mandates)
    const request = { id: this.id, filter: this.filter, mandates }
    while (!this.isStopped) {
      const answer = await calls.call(
        key,
        sniff,
        request,
        snifferLimits.waitMs + callLimits.timeoutMs,
      )
      this.troubles.set(name, null)
      const skewMs = network.link(key)?.clockSkewMs ?? 0
      const shiftMs = Math.abs(skewMs) > moveLimits.clockToleranceMs ? -skewMs : 0
      const witnessed = answer.traffic.filter(traffic => isHeardAt(name, traffic))
      const taken = witnessed.slice(0, snifferLimits.gathered - this.traffic.length)
      // Lines from the future would stay the newest, and crowd out those of every other peer.
      const latest = clock.date() + moveLimits.clockToleranceMs
      for (const traffic of taken)
        this.traffic.push({ ...traffic, at: Math.min(traffic.at + shiftMs, latest) })
      this.dropped += answer.dropped + witnessed.length - taken.length
      await new Promise<void>(resolve => tasks.after(snifferLimits.batchMs, resolve))
    }
  }
}

/** A peer is believed only about what has arrived at it. */
function isHeardAt(peer: string, traffic: Traffic): boolean {
  if (traffic.kind === 'message') return traffic.peer === peer
  const isInward = traffic.kind === 'hop' || traffic.port === 'requestToSend'
  return (isInward ? traffic.to : traffic.from) === peer
}
