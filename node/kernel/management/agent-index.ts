import { homeOf } from '../../../agents/formats/names.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { consoleLimits } from '../../limits.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Signals } from '../base/signals.ts'
import type { Tasks } from '../base/tasks.ts'
import type { Positions } from '../directory/positions.ts'
import type { Dock } from '../dock/dock.ts'
import { idOf, nameOf } from '../persistence/resident.ts'
import type { Residents } from '../persistence/residents.ts'

export interface AgentIndexParts {
  members: Members
  tasks: Tasks
  signals: Signals
  residents: Residents
  positions: Positions
  dock: Dock
}

interface Entry {
  name: string
  lowerName: string
  born: number
  /** Absent once it has ended. */
  at: PublicKey | undefined
}

export interface AgentQuery {
  /** A part of the name, in any letter case. */
  text: string
  show: 'living' | 'ended' | 'all'
  /** Only the living agents at this peer. */
  at?: PublicKey | undefined
  offset: number
  limit: number
}

export interface AgentMatches {
  /** The newest first. */
  names: string[]
  total: number
  /** The living agents at each peer, whatever the query. */
  living: Map<PublicKey, number>
}

/**
 * The names of the agents that were born here or are here, for paging and filtering. It is read
 * from the store at the first query, follows the changes, and is dropped when no one asks.
 */
export class AgentIndex {
  private entries: Promise<Map<string, Entry>> | undefined
  private readonly stale = new Set<string>()
  private stopListening: Cancel | undefined
  private cancelDrop: Cancel | undefined

  constructor(private readonly parts: AgentIndexParts) {}

  async find({ text, show, at, offset, limit }: AgentQuery): Promise<AgentMatches> {
    const entries = await this.current()
    const part = text.trim().toLowerCase()
    const living = new Map<PublicKey, number>()
    const matches: string[] = []
    for (const entry of entries.values()) {
      if (entry.at) living.set(entry.at, (living.get(entry.at) ?? 0) + 1)
      const isShown = show === 'all' || (show === 'ended') === (entry.at === undefined)
      if (isShown && (!at || entry.at === at) && entry.lowerName.includes(part))
        matches.push(entry.name)
    }
    const names = matches.reverse().slice(offset, offset + limit)
    // Records that are collected raise no signal.
    for (const name of names) this.stale.add(name)
    return { names, total: matches.length, living }
  }

  private async current(): Promise<Map<string, Entry>> {
    this.cancelDrop?.()
    this.cancelDrop = this.parts.tasks.after(consoleLimits.indexIdleMs, () => this.drop())
    this.stopListening ??= this.parts.signals.overhear(topic => {
      const subject = topic.slice(topic.indexOf(':') + 1)
      if (topic.startsWith('position:')) this.stale.add(subject)
      else if (topic.startsWith('resident:')) this.stale.add(nameOf(subject))
    })
    this.entries ??= this.read()
    const entries = await this.entries
    for (const name of this.stale) {
      const entry = this.lookUp(name)
      if (entry) entries.set(name, entry)
      else entries.delete(name)
    }
    this.stale.clear()
    return entries
  }

  private async read(): Promise<Map<string, Entry>> {
    const { residents, dock, positions, members } = this.parts
    const found = new Map<string, Entry>()
    for await (const { name, born, ended } of residents.all()) {
      if (!ended) found.set(name, entryOf(name, born, members.self.key))
    }
    for await (const { name, born, endedAt } of dock.all()) {
      if (found.has(name)) continue
      const position = endedAt === undefined ? positions.get(name) : undefined
      found.set(name, entryOf(name, born, position?.ended ? undefined : position?.peer))
    }
    const oldestFirst = [...found.values()].sort(
      (one, other) => one.born - other.born || one.name.length - other.name.length,
    )
    return new Map(oldestFirst.map(entry => [entry.name, entry]))
  }

  private lookUp(name: string): Entry | undefined {
    const { positions, residents, dock, members } = this.parts
    const position = positions.get(name)
    if (!position) return undefined
    const resident = residents.get(idOf({ name, born: position.born }))
    if (resident && !resident.ended) return entryOf(name, position.born, members.self.key)
    if (homeOf(name) !== members.self.name || !dock.get(name)) return undefined
    return entryOf(name, position.born, position.ended ? undefined : position.peer)
  }

  private drop(): void {
    this.stopListening?.()
    this.stopListening = undefined
    this.entries = undefined
    this.stale.clear()
  }
}

function entryOf(name: string, born: number, at: PublicKey | undefined): Entry {
  return { name, lowerName: name.toLowerCase(), born, at }
}
