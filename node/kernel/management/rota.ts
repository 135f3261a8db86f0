import type { PublicKey } from '../../../crypto/keys.ts'
import type { AgentId } from '../persistence/resident.ts'

/**
 * Who takes the next turn: owners in rotation, and each owner's agents in rotation. No owner gets
 * every thread, and other people's agents together leave one free, so runaways hold up no one else.
 */
export class Rota {
  private readonly waiting = new Map<PublicKey, Set<AgentId>>()
  private readonly running = new Map<AgentId, PublicKey>()

  constructor(
    private readonly capacity: number,
    private readonly hostsOwner: PublicKey,
  ) {}

  get load(): { running: number; waiting: number } {
    const waiting = [...this.waiting.values()].reduce((sum, agents) => sum + agents.size, 0)
    return { running: this.running.size, waiting }
  }

  isRunning(id: AgentId): boolean {
    return this.running.has(id)
  }

  isWaiting(id: AgentId): boolean {
    return [...this.waiting.values()].some(agents => agents.has(id))
  }

  /** Whether a turn can start at once without passing anyone. */
  isFreeFor(owner: PublicKey): boolean {
    return (
      this.hasThreadFor(owner) && ![...this.waiting.keys()].some(other => this.hasThreadFor(other))
    )
  }

  wait(owner: PublicKey, id: AgentId): void {
    this.waiting.set(owner, (this.waiting.get(owner) ?? new Set()).add(id))
  }

  /** Takes the agent whose turn it is out of the queue, if there is a thread for one. */
  next(): AgentId | undefined {
    for (const [owner, agents] of this.waiting) {
      const [id] = agents
      if (id === undefined || !this.hasThreadFor(owner)) continue
      agents.delete(id)
      this.waiting.delete(owner)
      if (agents.size > 0) this.waiting.set(owner, agents)
      return id
    }
    return undefined
  }

  start(owner: PublicKey, id: AgentId): void {
    this.running.set(id, owner)
  }

  finish(id: AgentId): void {
    this.running.delete(id)
  }

  private hasThreadFor(owner: PublicKey): boolean {
    const owners = [...this.running.values()]
    if (owners.length >= this.capacity) return false
    const allButOne = Math.max(1, this.capacity - 1)
    const own = owners.filter(other => other === owner).length
    if (owner === this.hostsOwner) return own < allButOne
    const foreign = owners.filter(other => other !== this.hostsOwner).length
    return foreign < allButOne && own < Math.max(1, this.capacity >> 1)
  }
}
