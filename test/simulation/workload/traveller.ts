// A journey that follows a random plan, and emits what it was told of each step.
import type { Random } from '../world/random.ts'

export interface Order {
  id: number
  /** Absent in a `map`. */
  peer?: string
  changes: boolean
  /** How long it looks before it changes anything, and how long that takes. */
  ms: [number, number]
  retries: number
  timeoutMs?: number
}

export function planFor(random: Random, peers: string[], all: Order[]) {
  const orders = (count: number, peer: () => string | undefined): Order[] => {
    const terms = {
      retries: random.chance(0.25) ? 2 : 0,
      timeoutMs: random.chance(0.3) ? Math.round(random.spread(20, 20_000)) : undefined,
    }
    return Array.from({ length: count }, () => {
      const ms = [random.chance(0.5) ? 0 : random.spread(1, 3000), random.spread(1, 3000)]
      const order = {
        id: all.length,
        peer: peer(),
        changes: random.chance(0.6),
        ms,
        ...terms,
      } as Order
      all.push(order)
      return order
    })
  }
  const anywhere = () => random.pick(peers)
  return Array.from({ length: random.between(5, 12) }, () =>
    random.weighted<() => object>([
      [4, () => ({ kind: 'all', orders: orders(random.between(1, 3), anywhere) })],
      [1, () => ({ kind: 'race', orders: orders(2, anywhere) })],
      [2, () => ({ kind: 'map', orders: orders(random.between(1, 5), () => undefined) })],
      [2, () => ({ kind: 'go', peer: anywhere() })],
      [1, () => ({ kind: 'sleep', ms: random.spread(1, 2000) })],
      [1, () => ({ kind: 'again' })],
    ])(),
  )
}

async function work(host, { id, changes, ms }: Order) {
  if (ms[0] > 0) await host.use('world').look(id, ms[0])
  return changes ? host.use('world').change(id, ms[1]) : host.name
}

async function follow(trip, { plan, done }) {
  const optionsOf = ({ retries, timeoutMs }: Order) => ({ retries, timeoutMs })
  const attempt = async (order: Order) => [
    order.id,
    await trip
      .at(order.peer, work, order, optionsOf(order))
      .catch(error => error.code ?? error.message),
  ]
  for (let number = done; number < plan.length; number++) {
    const { kind, orders, peer, ms } = plan[number]
    let outcomes = []
    if (kind === 'all') outcomes = await Promise.all(orders.map(attempt))
    else if (kind === 'race') outcomes = [await Promise.race(orders.map(attempt))]
    else if (kind === 'go') await trip.go(peer).catch(() => {})
    else if (kind === 'sleep') await trip.sleep(ms)
    else if (kind === 'map') {
      const peers = await trip.map(work, orders, optionsOf(orders[0])).catch(() => [])
      outcomes = peers.map((at, index) => [orders[index].id, at])
    }
    trip.emit({ number, outcomes })
    if (kind === 'again') return trip.again({ plan, done: number + 1 })
  }
  return plan.length
}

export const traveller = { default: follow, work }
