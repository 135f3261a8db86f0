import { isSettled } from '../../../migration/settled.ts'
import {
  type Bounds,
  Drivers,
  type Event,
  type Frame,
  newPeer,
  noticeOf,
  type Parts,
  type Peer,
} from './peer.ts'

/** One state of one peer. Equal states share a node, so each of its steps is worked out once. */
export interface Node {
  id: number
  peer: Peer
  /** The ways in which its sent frames can reach the other peer. */
  deliveries: (Event & { kind: 'frame' })[]
  /** The transfers that it has settled on its disk, as JSON. */
  closed: string
  next: Map<Event | string, Node>
}

export type Pair = [Node, Node]

export const events = {
  go: { kind: 'go' },
  goWithData: { kind: 'goWithData' },
  sync: { kind: 'sync' },
  silence: { kind: 'silence' },
  crash: { kind: 'crash' },
  linkUp: { kind: 'linkUp' },
  linkDown: { kind: 'linkDown' },
} satisfies Record<string, Event>

export const keyOf = ([a, b]: Pair) => a.id * 2 ** 26 + b.id

const isAnswer = (frame: Frame): frame is Frame & { id: number } =>
  'id' in frame && frame.port !== 'requestToSend' && frame.port !== 'piece'

/** The states of two peers, and the steps between them. */
export class World {
  /** Every note that some step has made. */
  readonly notes = new Set<string>()
  private readonly nodes = new Map<string, Node>()
  private readonly deliveries = new Map<string, Node['deliveries']>()

  constructor(
    private readonly parts: Parts,
    private readonly bounds: Bounds,
  ) {}

  start(): Pair {
    return [this.nodeOf(newPeer('A', this.bounds)), this.nodeOf(newPeer('B', this.bounds))]
  }

  step(pair: Pair, side: number, event: Event): Pair {
    const after = this.after(pair[side], event)
    if (after === pair[side]) return pair
    const [a, b] = side === 0 ? [after, pair[1]] : [pair[0], after]
    return [this.withoutIdleAnswers(a, b), this.withoutIdleAnswers(b, a)]
  }

  after(node: Node, event: Event): Node {
    return this.derive(node, event, () => this.drive(node, event).peer)
  }

  drive({ peer }: Node, event: Event): Drivers {
    const drivers = new Drivers(JSON.parse(JSON.stringify(peer)), this.parts, this.bounds)
    drivers.handle(event)
    for (const note of drivers.notes) this.notes.add(note)
    return drivers
  }

  withoutSentFrames(node: Node): Node {
    return this.derive(node, 'unsent', () => ({ ...node.peer, sent: [] }))
  }

  /** The sender's driver drops answers to a closed transfer unread, so they tell no states apart. */
  private withoutIdleAnswers(node: Node, { closed }: Node): Node {
    return this.derive(node, closed, () => {
      const { peer } = node
      const matters = (text: string) => {
        const frame = JSON.parse(text)
        return !isAnswer(frame) || !isSettled(JSON.parse(closed), frame.id)
      }
      return { ...peer, gated: peer.gated.filter(matters), sent: peer.sent.filter(matters) }
    })
  }

  private derive(node: Node, by: Event | string, make: () => Peer): Node {
    let next = node.next.get(by)
    if (!next) {
      next = this.nodeOf(make())
      node.next.set(by, next)
    }
    return next
  }

  private nodeOf(peer: Peer): Node {
    const text = JSON.stringify(peer)
    let node = this.nodes.get(text)
    if (!node) {
      const deliveries = peer.sent.flatMap(frame => this.deliveriesOf(frame))
      const closed = JSON.stringify(noticeOf(peer.disk))
      node = { id: this.nodes.size, peer, deliveries, closed, next: new Map() }
      this.nodes.set(text, node)
    }
    return node
  }

  private deliveriesOf(text: string): Node['deliveries'] {
    let deliveries = this.deliveries.get(text)
    if (!deliveries) {
      const frame = JSON.parse(text)
      const mayRefuse = frame.port === 'requestToSend' || frame.port === 'piece'
      const moods = mayRefuse ? [false, true] : [false]
      deliveries = moods.map(isClosed => ({ kind: 'frame', frame, isClosed }))
      this.deliveries.set(text, deliveries)
    }
    return deliveries
  }
}
