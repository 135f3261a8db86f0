import { LRUCache } from 'lru-cache'
import { chunkBytes, chunkHashesOf } from '../../../crypto/bundle.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { revisionOf, signedLaunch } from '../../../crypto/launch.ts'
import { encodeFrame, type ReceiverFrame, type SenderFrame } from '../../../migration/frames.ts'
import {
  longestListedBytes,
  longestPieceBytes,
  type Pieces,
  piecesOf,
} from '../../../migration/pieces.ts'
import * as sender from '../../../migration/sender.ts'
import { moveLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import { afterNoAnswer } from '../../network/transport/answer-timer.ts'
import type { Channel, Network } from '../../network/transport/network.ts'
import type { Cancel } from '../../platform/clock.ts'
import { Maps } from '../../platform/store/maps.ts'
import { keyOf } from '../../platform/store/table.ts'
import type { Activity } from '../base/activity.ts'
import type { Counters } from '../base/counters.ts'
import type { History } from '../base/history.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Positions } from '../directory/positions.ts'
import type { Sightings } from '../directory/sightings.ts'
import type { SnapshotParts } from '../lifecycle/snapshot.ts'
import { encodeSnapshot, takeSnapshot } from '../lifecycle/snapshot.ts'
import type { Reporter } from '../mail/reporter.ts'
import type { Bundles } from '../persistence/bundles.ts'
import { type AgentId, nameOf, type Resident, type Transfer } from '../persistence/resident.ts'
import { visitedBy } from '../persistence/visited.ts'
import type { CustodyParts } from '../security/custody.ts'
import { extendLog, lastOf } from '../security/custody.ts'
import type { Jobs } from '../turns/jobs.ts'
import type { DepartedData } from './departed-data.ts'
import type { Departures } from './departures.ts'

export interface TransfersParts extends CustodyParts, SnapshotParts {
  network: Network
  members: Members
  activity: Activity
  tasks: Tasks
  counters: Counters
  history: History
  bundles: Bundles
  positions: Positions
  sightings: Sightings
  reporter: Reporter
  jobs: Jobs
  departures: Departures
  departedData: DepartedData
  sendWhenDurable(peer: PublicKey, channel: Channel, frame: Uint8Array): void
  nameOf(peer: PublicKey): string
}

interface Live {
  agent: AgentId
  transfer: Transfer
  state?: sender.Outgoing
  cancelWait?: Cancel
  /** The chunks that the receiver may ask for. */
  chunks?: Set<Hash>
  pieces?: Pieces
}

/** The first and the last piece always travel: one holds the agent's hop, and one passes it on. */
function isWorthListing(dataBytes: number): boolean {
  return dataBytes > 2 * longestPieceBytes && dataBytes <= longestListedBytes
}

/** Drives `migration/sender.ts` for each frozen agent. */
export class Transfers {
  /** For each receiver, the transfers that are not settled. */
  private readonly open: Maps<{ id: number; agent: AgentId }>
  private readonly live = new Map<number, Live>()
  private readonly heardAt = new Map<PublicKey, number>()
  /** For each receiver, how many transfers have been settled since it was last told. */
  private readonly untold = new Map<PublicKey, number>()
  private readonly data = new LRUCache<number, Uint8Array>({
    maxSize: moveLimits.cachedDataBytes,
    sizeCalculation: bytes => bytes.length,
  })

  constructor(private readonly parts: TransfersParts) {
    this.open = new Maps(parts.store, 'outgoing')
  }

  resumeAfterRestart(): void {
    for (const { key } of this.parts.members.all()) {
      for (const [, { agent }] of this.open.entries(key)) {
        const transfer = this.parts.residents.require(agent).transfer as Transfer
        this.drive({ agent, transfer }, sender.resumeAfterRestart(transfer))
      }
    }
  }

  get openCount(): number {
    return this.live.size
  }

  /** When each transfer that is in doubt began. */
  doubtsSince(): number[] {
    const doubts = [...this.live.values()].filter(live => live.state?.released !== false)
    return doubts.map(({ transfer }) => lastOf(transfer.position).entry.at)
  }

  hasRoom(peer: PublicKey): boolean {
    return this.open.size(peer) < moveLimits.transfersPerPeer
  }

  /** Frames that are still on a slow line count as heard. */
  lastHeardFrom(peer: PublicKey): number {
    const { network, clock } = this.parts
    const clearForMs = network.link(peer)?.clearForMs?.() ?? Infinity
    return Math.max(this.heardAt.get(peer) ?? 0, Math.floor(clock.now() - clearForMs))
  }

  isInDoubt({ transfer }: Resident): boolean {
    return transfer !== undefined && this.live.get(transfer.id)?.state?.released !== false
  }

  /** Freezes the agent and offers it. */
  begin(agent: AgentId, peer: PublicKey, incarnation: string, timeoutMs: number): void {
    const { residents, lifecycle, jobs, counters, store } = this.parts
    jobs.reportCancelled(agent)
    const snapshot = takeSnapshot(this.parts, agent)
    const bytes = encodeSnapshot(snapshot)
    const here = residents.positionOf(residents.require(agent))
    const revision = revisionOf(signedLaunch.read(residents.launches.require(agent)))
    const position = extendLog(this.parts, here, hashOf(snapshot.state ?? ''), peer, revision)
    const id = counters.next('transfers')
    const transfer = {
      id,
      peer,
      incarnation,
      position,
      timeoutMs,
      dataHash: hashOf(bytes),
      dataBytes: bytes.length,
    }
    const begin = this.mayEnclose(agent, transfer) ? sender.beginWithData : sender.begin
    lifecycle.tell(agent, { kind: 'offered', transfer })
    this.open.put(peer, keyOf(id), { id, agent })
    store.afterCommit(() => {
      this.data.set(id, bytes)
      this.drive({ agent, transfer }, begin(transfer))
    })
  }

  receive(from: PublicKey, frame: ReceiverFrame): void {
    const live = this.live.get(frame.id)
    if (live?.transfer.peer !== from) return
    this.heardAt.set(from, this.parts.clock.now())
    this.step(live, { kind: 'frame', frame })
  }

  linkUp(peer: PublicKey): void {
    for (const live of this.live.values()) {
      if (live.transfer.peer === peer) this.step(live, { kind: 'linkUp' })
    }
    // The next transfer's notice says it too, so this one is not worth a dial.
    if (!this.parts.network.link(peer)?.onStandby) this.sendSettled(peer)
  }

  /** Settles a transfer in the store. The lifecycle does this as it thaws or removes the agent. */
  close({ id, peer }: Transfer): void {
    this.open.delete(peer, keyOf(id))
  }

  /** Drops what memory holds of a closed transfer, and lets the receiver forget it too. */
  forget({ id, peer }: Transfer, outcome: 'left' | 'stayed'): void {
    if (outcome === 'left') this.parts.activity.hops.out++
    else this.parts.activity.failedTransfers++
    const live = this.live.get(id)
    const data = this.data.get(id)
    if (live && data && outcome === 'left' && isWorthListing(data.length))
      this.parts.departedData.keep(live.agent, data, live.pieces)
    live?.cancelWait?.()
    this.live.delete(id)
    this.data.delete(id)
    this.parts.departures.callNext(peer)
    const untold = (this.untold.get(peer) ?? 0) + 1
    this.untold.set(peer, untold)
    if (untold % moveLimits.settledPerNotice === 0) this.sendSettled(peer)
    if (untold > 1) return
    this.parts.tasks.after(moveLimits.settleNoticeMs, () => {
      this.untold.delete(peer)
      this.sendSettled(peer)
    })
  }

  /**
   * Once the data has left, the agent cannot give up on a silent peer. So it goes with the offer only
   * to one that has answered a moment ago, and that has had the agent and so needs no code.
   */
  private mayEnclose(agent: AgentId, { peer, dataBytes }: Transfer): boolean {
    const { bytes, heardWithinMs } = moveLimits.enclosed
    const silentMs = this.parts.clock.now() - (this.heardAt.get(peer) ?? -Infinity)
    return dataBytes <= bytes && silentMs <= heardWithinMs && this.hasHad(peer, agent)
  }

  private hasHad(peer: PublicKey, agent: AgentId): boolean {
    return visitedBy(this.parts.residents.require(agent)).includes(peer)
  }

  private dataOf({ agent, transfer }: Live): Uint8Array {
    const known = this.data.get(transfer.id)
    if (known) return known
    const data = encodeSnapshot(takeSnapshot(this.parts, agent))
    this.data.set(transfer.id, data)
    return data
  }

  private step(live: Live, event: sender.SenderEvent): void {
    if (live.state) this.drive(live, sender.step(live.state, event))
  }

  private drive(live: Live, { transfer, actions }: sender.SenderStep): void {
    live.state = transfer ?? live.state
    this.live.set(live.transfer.id, live)
    for (const action of actions) this.carryOut(live, action)
  }

  private carryOut(live: Live, action: sender.SenderAction): void {
    const { residents, bundles } = this.parts
    const { id, peer } = live.transfer
    switch (action.kind) {
      case 'requestToSend':
        this.offer(live, action.enclosesData && this.dataOf(live))
        return
      case 'sendResource': {
        const { hash } = action
        live.chunks ??= new Set(
          chunkHashesOf(bundles.manifest(residents.require(live.agent).bundle)),
        )
        const bytes = live.chunks.has(hash) ? bundles.chunk(hash) : undefined
        if (bytes) this.send(peer, { port: 'resource', id, hash, bytes })
        return
      }
      case 'sendData': {
        const { offset, length = chunkBytes } = action
        const all = this.dataOf(live)
        this.send(peer, {
          port: 'data',
          id,
          offset,
          bytes: all.subarray(offset, offset + length),
        })
        return
      }
      case 'wait':
        live.cancelWait?.()
        live.cancelWait = afterNoAnswer(this.parts, peer, action.ms, () => this.hearNothing(live))
        return
      case 'handOver':
        this.handOver(live)
        return
      case 'takeBack':
        this.takeBack(live, action.cause)
        return
      case 'hold':
        this.parts.lifecycle.tell(live.agent, {
          kind: 'doubted',
          since: lastOf(live.transfer.position).entry.at,
        })
    }
  }

  private hearNothing(live: Live): void {
    const { network, sightings, tasks } = this.parts
    // The receiver may never be back, while the home knows that the agent went on or has ended.
    if (live.state?.released && !network.link(live.transfer.peer)) {
      tasks.detach(() => sightings.askHome(nameOf(live.agent)))
    }
    this.step(live, { kind: 'silence' })
  }

  private offer(live: Live, enclosed: Uint8Array | undefined): void {
    const { agent, transfer } = live
    const { residents, bundles, network } = this.parts
    const { id, peer, incarnation, position, dataHash, dataBytes } = transfer
    const bundle = network.link(peer) && bundles.get(residents.require(agent).bundle)
    if (!bundle) return
    const launch = residents.launches.require(agent)
    if (isWorthListing(dataBytes) && this.hasHad(peer, agent))
      live.pieces ??= piecesOf(this.dataOf(live))
    this.send(peer, {
      port: 'requestToSend',
      id,
      incarnation,
      launch,
      bundle,
      log: position.log,
      dataHash,
      dataBytes,
      clock: this.parts.clock.read(),
      enclosed,
      pieces: live.pieces,
    })
  }

  private handOver({ agent, transfer }: Live): void {
    const { lifecycle, positions, reporter } = this.parts
    const { position } = transfer
    lifecycle.tell(agent, { kind: 'handedOver' })
    positions.learn(nameOf(agent), position)
    reporter.hopped(nameOf(agent), position, transfer.peer)
  }

  private takeBack(live: Live, cause: (sender.SenderAction & { kind: 'takeBack' })['cause']): void {
    const { lifecycle, departures, positions } = this.parts
    const id = live.agent
    const peer = this.parts.nameOf(live.transfer.peer)
    lifecycle.tell(id, { kind: 'takenBack' })
    if (cause === 'silence') {
      departures.returned(id, `${peer} did not answer for ${live.transfer.timeoutMs} ms.`, false)
    } else if (cause.kind === 'unknown') {
      departures.returned(id, `${peer} or this peer went back in time during the move.`, true)
    } else {
      departures.returned(
        id,
        `${peer} refused the agent. ${cause.reason}`,
        cause.transient,
        cause.waitMs,
      )
      positions.hear(live.transfer.peer, nameOf(id), cause.newer)
    }
  }

  private sendSettled(peer: PublicKey): void {
    const except = this.open.entries(peer).map(([, { id }]) => id)
    const below = this.parts.counters.last('transfers') + 1
    this.send(peer, { port: 'settled', settled: { below, except } })
  }

  private send(peer: PublicKey, body: SenderFrame): void {
    const stamp = this.parts.history.stampFor(peer)
    this.parts.sendWhenDurable(peer, 'migrate', encodeFrame({ role: 'sender', body, stamp }))
  }
}
