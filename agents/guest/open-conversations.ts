import { type Conversation, conversationsService } from '../formats/conversation.ts'
import { encode } from '../formats/state-codec.ts'
import type { Effect } from '../formats/turn.ts'
import type { ServiceCalls } from './service-calls.ts'

interface Entry {
  /** Absent once it has ended. */
  present: Conversation | undefined
  /** What the host has, as JSON. */
  stored: string | undefined
  hasEntered: boolean
}

/** The conversations that one turn has touched. The rest stay with the host. */
export class OpenConversations {
  private readonly entries = new Map<string, Entry>()

  constructor(private readonly calls: ServiceCalls) {}

  /** For one that the host has handed over. What this turn has done to it stands. */
  take(conversation: Conversation): void {
    if (this.entries.has(conversation.id)) return
    const stored = JSON.stringify(conversation)
    this.entries.set(conversation.id, { present: conversation, stored, hasEntered: false })
  }

  async get(id: string): Promise<Conversation | undefined> {
    if (!this.entries.has(id)) await this.read('one', id)
    return this.entries.get(id)?.present
  }

  /** The oldest first. */
  async idsOf(machine: string): Promise<string[]> {
    const ids = new Set(await this.read('all', machine))
    for (const [id, { present }] of this.entries) if (present?.machine === machine) ids.add(id)
    return [...ids]
  }

  set(id: string, present: Conversation | undefined, hasEntered: boolean): void {
    const entry = this.entries.get(id)
    hasEntered ||= entry?.hasEntered ?? false
    this.entries.set(id, { present, stored: entry?.stored, hasEntered })
  }

  effects(): Effect[] {
    const effects: Effect[] = []
    for (const [id, { present, stored, hasEntered }] of this.entries) {
      if (!present) {
        if (stored !== undefined) effects.push({ kind: 'close', id })
      } else if (hasEntered || JSON.stringify(present) !== stored) {
        effects.push({ kind: 'wait', conversation: present, hasEntered })
      }
    }
    return effects
  }

  private async read(method: 'one' | 'all', key: string): Promise<string[]> {
    const found = await this.calls.call(conversationsService, method, encode([key]))
    for (const conversation of found as Conversation[]) this.take(conversation)
    return (found as Conversation[]).map(({ id }) => id)
  }
}
