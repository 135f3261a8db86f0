import { networkLimits } from '../../limits.ts'
import type { Channel, Link } from '../../network/transport/network.ts'
import type { Machine } from './machine.ts'
import type { Frame } from './network.ts'
import type { World } from './world.ts'

/** One channel in one direction. `due` frames have had their delay, and wait for a way through. */
interface Lane {
  frames: Frame[]
  due: number
}

const detectionMs = networkLimits.heartbeatMs * networkLimits.missedHeartbeats

/** One connection between two machines. Each side learns of its start and its end by itself. */
export class Connection {
  isBroken = false
  private cancelDetection: (() => void) | undefined
  private readonly links = new Map<Machine, Link>()
  private readonly lanes = new Map<`${string} ${Channel}`, Lane>()

  constructor(
    private readonly world: World,
    private readonly ends: [Machine, Machine],
    private readonly onBreak: () => void,
  ) {
    for (const end of ends) end.after(world.pace.frameMs(0), () => this.greet(end))
  }

  linkAt(end: Machine): Link | undefined {
    return this.links.get(end)
  }

  carry(frame: Frame): void {
    const lane = this.lanes.get(`${frame.to.name} ${frame.channel}`) ?? { frames: [], due: 0 }
    this.lanes.set(`${frame.to.name} ${frame.channel}`, lane)
    lane.frames.push(frame)
    this.world.timeline.after(this.world.pace.frameMs(frame.bytes.length), () => {
      lane.due++
      this.deliver(lane)
    })
  }

  /** Nothing gets through, and nobody is told until the heartbeats have been missed. */
  stall(): void {
    this.cancelDetection ??= this.world.timeline.after(detectionMs, () => this.break())
  }

  /** What was held up arrives late, as after a retransmission. */
  flow(): void {
    this.cancelDetection?.()
    this.cancelDetection = undefined
    this.deliverHeld()
  }

  /** The frames that are still on their way are lost. */
  break(): void {
    if (this.isBroken) return
    this.isBroken = true
    for (const end of this.ends) end.after(this.world.pace.noticeMs(), () => this.close(end))
    this.onBreak()
  }

  close(end: Machine): void {
    if (!this.links.delete(end)) return
    const other = this.otherThan(end)
    if (end.connections.get(other.key) !== this) return
    end.connections.delete(other.key)
    this.world.note(() => `${end.name} sees ${other.name} go down`)
    end.listener?.down(other.key)
  }

  private greet(end: Machine): void {
    if (this.isBroken) return
    const other = this.otherThan(end)
    end.core.meetings.meet(other.key, other.core.history.stampOf(end.key)).then(
      () => this.open(end),
      error => this.world.fail(`${end.name} could not meet ${other.name}: ${error.stack}`),
    )
  }

  private open(end: Machine): void {
    if (this.isBroken) return
    const other = this.otherThan(end)
    end.connections.get(other.key)?.close(end)
    const { timeline } = this.world
    let heard = { at: -Infinity, skewMs: 0 }
    this.links.set(end, {
      version: '0.0.0',
      incarnation: other.core.history.incarnation,
      /** As on a real link, it may be as old as the last heartbeat. */
      get clockSkewMs(): number {
        if (timeline.now - heard.at >= networkLimits.heartbeatMs)
          heard = { at: timeline.now, skewMs: other.now() - end.now() }
        return heard.skewMs
      },
    })
    end.connections.set(other.key, this)
    this.world.note(() => `${end.name} sees ${other.name} come up`)
    end.listener?.up(other.key)
    this.deliverHeld()
  }

  private deliverHeld(): void {
    for (const lane of this.lanes.values()) {
      for (let held = 0; held < lane.due; held++) {
        this.world.timeline.after(0, () => this.deliver(lane))
      }
    }
  }

  private deliver(lane: Lane): void {
    if (this.isBroken || this.cancelDetection || lane.due === 0) return
    const [frame] = lane.frames
    if (!frame || !this.links.has(frame.to)) return
    lane.frames.shift()
    lane.due--
    frame.to.listener?.frame(frame.from.key, frame.channel, frame.bytes)
    this.world.emit('delivered', frame)
  }

  otherThan(end: Machine): Machine {
    return this.ends[0] === end ? this.ends[1] : this.ends[0]
  }
}
