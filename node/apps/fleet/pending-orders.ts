import { AreError } from '../../errors.ts'
import { isSilence } from '../../kernel/base/calls.ts'
import { tryOrder } from '../../kernel/management/control.ts'
import type { StoredCode } from '../../kernel/management/launch.ts'
import { upgrade } from '../../kernel/management/upgrade/request.ts'
import { type AgentId, idOf, isFrozen, nameOf } from '../../kernel/persistence/resident.ts'
import { day } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Management } from '../app-host.ts'
import { fleetLimits } from './limits.ts'
import { type NewCode, ownBundle, storeNewCode } from './plans.ts'

export type PendingOrder = (
  | { kind: 'kill'; cause?: string }
  | { kind: 'upgrade'; code: StoredCode; hasResources: boolean }
) & {
  /** The agent's host has taken the order. */
  isDone?: boolean
  /** Why the host would not. It is not asked again. */
  refusal?: string
}

/**
 * Kills and upgrades for agents of this home, kept until the agent's host has answered. An agent has
 * at most one, so a peer that was off for a month gets the newest code and none of the steps between.
 */
export class PendingOrders {
  private readonly orders: Maps<PendingOrder>
  private readonly underWay = new Set<AgentId>()

  constructor(private readonly core: Management) {
    this.orders = new Maps(core.store, 'errand')
  }

  get(id: AgentId): PendingOrder | undefined {
    return this.orders.get('', id)
  }

  /** `cause` is remembered as the agent's error, in place of the bare fact that it was killed. */
  kill(id: AgentId, cause?: string): void {
    this.replace(id, { kind: 'kill', cause: cause?.slice(0, fleetLimits.reasonChars) })
    this.begin(id)
  }

  upgrade(ids: AgentId[], code: NewCode): void {
    let shared: StoredCode | undefined
    for (const id of ids) {
      const before = this.get(id)
      if (before?.kind === 'kill') continue
      // Resources that never got there must not be lost with the order that carried them.
      const owed = isOpen(before) && before.hasResources ? before.code : undefined
      shared ??= storeNewCode(this.core, code)
      this.replace(id, {
        kind: 'upgrade',
        code: owed ? storeNewCode(this.core, code, owed) : shared,
        hasResources: owed !== undefined || code.resources !== undefined,
      })
      this.begin(id)
    }
  }

  resume(): void {
    for (const id of this.orders.keys('')) this.begin(id)
  }

  drop(id: AgentId): void {
    if (this.get(id)) this.replace(id, undefined)
  }

  /** Resolves once each has an answer or is out of reach, or else after a while. */
  async untilAnswered(ids: AgentId[]): Promise<void> {
    const wait = (id: AgentId): Promise<boolean> => {
      const isSettled = (): boolean => !isOpen(this.get(id)) || !this.isInReach(id)
      return this.core.signals.until(`order:${id}`, isSettled, fleetLimits.answerMs)
    }
    await Promise.all(ids.map(wait))
  }

  private replace(id: AgentId, order: PendingOrder | undefined): void {
    const { bundles, signals } = this.core
    const before = this.get(id)
    if (isOpen(order) && order.kind === 'upgrade') bundles.hold(ownBundle(this.core, order.code))
    if (isOpen(before) && before.kind === 'upgrade')
      bundles.release(ownBundle(this.core, before.code))
    if (order) this.orders.put('', id, order)
    else this.orders.delete('', id)
    signals.raise(`order:${id}`)
  }

  private begin(id: AgentId): void {
    this.core.tasks.detach(async () => {
      if (this.underWay.has(id)) return
      this.underWay.add(id)
      try {
        await this.pursue(id)
      } finally {
        this.underWay.delete(id)
      }
    })
  }

  /** Nothing is sent while the agent's peer is away: a link or a new position wakes the order. */
  private async pursue(id: AgentId): Promise<void> {
    const { firstMs, longestMs } = fleetLimits.retry
    for (let misses = 0; isOpen(this.get(id)); ) {
      const order = this.get(id) as PendingOrder
      if (this.isInReach(id)) {
        const answer = await this.attempt(id, order)
        const isCurrent = isSame(this.get(id), order)
        if (answer && isCurrent) this.replace(id, { ...order, ...answer })
        if (answer || !isCurrent) continue
        this.core.signals.raise(`order:${id}`)
      }
      misses = this.isInReach(id) ? misses + 1 : 0
      const pauseMs = misses > 0 ? Math.min(firstMs * 2 ** (misses - 1), longestMs) : day
      const thaw = misses > 0 ? [] : [`resident:${id}` as const]
      const news = ['link', `position:${nameOf(id)}`, `order:${id}`, ...thaw] as const
      await this.core.signals.wait([...news], pauseMs)
    }
  }

  private isInReach(id: AgentId): boolean {
    const { positions, residents, calls } = this.core
    const name = nameOf(id)
    const position = positions.get(name)
    if (!position || position.ended || idOf({ name, born: position.born }) !== id) return false
    const resident = residents.get(id)
    return calls.canReach(position.peer) && !(resident && isFrozen(resident))
  }

  /** Resolves with undefined if it must be tried again. Both orders are safe to repeat. */
  private async attempt(
    id: AgentId,
    order: PendingOrder,
  ): Promise<Pick<PendingOrder, 'isDone' | 'refusal'> | undefined> {
    try {
      if (order.kind === 'upgrade') {
        const { resources, ...code } = this.core.bundles.content(ownBundle(this.core, order.code))
        await upgrade(this.core, nameOf(id), order.hasResources ? { ...code, resources } : code)
        return { isDone: true }
      }
      const reached = await tryOrder(this.core, nameOf(id), { kind: 'kill' })
      return reached.kind === 'found' ? { isDone: true } : undefined
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      if (isSilence(error)) return undefined
      return { refusal: error.message.slice(0, fleetLimits.reasonChars) }
    }
  }
}

export function isOpen(order: PendingOrder | undefined): order is PendingOrder {
  return order !== undefined && !order.isDone && order.refusal === undefined
}

function isSame(one: PendingOrder | undefined, other: PendingOrder): boolean {
  const codeOf = (order: PendingOrder): unknown => order.kind === 'upgrade' && order.code.bundle
  return one !== undefined && codeOf(one) === codeOf(other)
}
