import type { Records } from './peer.ts'
import { events, keyOf, type Node, type Pair, type World } from './world.ts'

/** Makes the check of one promise for one walk. */
export type Check = (world: World) => (pair: Pair) => boolean

/** Holds of what runs and of what is on disk, in each mix: either peer may crash by itself. */
const inEveryView =
  (holds: (a: Records, b: Records) => boolean): Check =>
  () =>
  ([{ peer: a }, { peer: b }]) =>
    holds(a.records, b.records) &&
    holds(a.records, b.disk) &&
    holds(a.disk, b.records) &&
    holds(a.disk, b.disk)

const isRunnable = ({ copy }: Records) => copy !== null && !copy.transfer && !copy.isHeld
const revivedHops = (...all: Records[]) =>
  all.flatMap(({ decisions }) => decisions.flatMap(({ revivedHop }) => revivedHop ?? []))
const isUnique = (values: unknown[]) => new Set(values).size === values.length

/** An older copy does not count, nor one that only its owner could wake. */
function hasNewestCopy(a: Records, b: Records) {
  const newest = Math.max(0, ...revivedHops(a, b))
  return [a, b].some(({ copy }) => copy !== null && copy.hop >= newest && !copy.isHeld)
}

/** No transfer is decided twice, and whatever its sender can still hear agrees with the record. */
function keepsItsWord({ peer, deliveries }: Node) {
  const { decisions } = peer.records
  return (
    isUnique(decisions.map(({ id }) => id)) &&
    deliveries.every(({ frame }) => {
      if (frame.port !== 'endTransfer' && frame.port !== 'beginTransfer') return true
      const told = frame.port === 'endTransfer' ? frame.verdict : frame.refusal
      return !told || decisions.some(({ id, kind }) => id === frame.id && kind === told.kind)
    })
  )
}

function isAtRest([{ peer: a }, { peer: b }]: Pair) {
  const copies = [a.disk, b.disk].filter(({ copy }) => copy)
  const leftOver = [a, b].flatMap(peer => Object.keys({ ...peer.disk.remembered, ...peer.pulls }))
  return copies.length === 1 && isRunnable(copies[0]) && leftOver.length === 0
}

/**
 * The link comes up, and from then on every new frame arrives and nothing crashes. No frame that
 * was already on its way is counted on: where one does arrive is another state of the walk.
 */
const settles: Check = world => {
  const known = new Set<number>()
  const both = (pair: Pair, step: (node: Node) => Node) => pair.map(step) as Pair
  const quiet = (node: Node) => world.withoutSentFrames(world.after(node, events.sync))
  const hear = (node: Node, from: Node) =>
    from.deliveries
      .filter(({ isClosed }) => !isClosed)
      .reduce((heard, event) => world.after(heard, event), world.withoutSentFrames(node))

  return start => {
    let pair = both(start, quiet)
    const key = keyOf(pair)
    if (known.has(key)) return true
    pair = both(pair, node => world.after(node, events.linkUp))
    const seen = new Set<number>()
    while (!isAtRest(pair)) {
      if (seen.has(keyOf(pair))) return false
      seen.add(keyOf(pair))
      const [a, b] = pair
      pair =
        a.deliveries.length + b.deliveries.length > 0
          ? [hear(a, b), hear(b, a)]
          : both(pair, node => world.after(node, events.silence))
      pair = both(pair, node => world.after(node, events.sync))
    }
    known.add(key)
    return true
  }
}

export const promises = {
  'never two runnable copies': inEveryView((a, b) => !(isRunnable(a) && isRunnable(b))),
  'never lost': inEveryView(hasNewestCopy),
  'no hop is revived twice': () => pair =>
    isUnique(revivedHops(...pair.map(({ peer }) => peer.records))),
  'a verdict never changes': () => pair => pair.every(keepsItsWord),
  'settles once faults stop': settles,
} satisfies Record<string, Check>

export type PromiseName = keyof typeof promises
