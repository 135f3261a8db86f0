import { localNameOf } from '../../../agents/formats/names.ts'
import { retentionLimits } from '../../limits.ts'
import { Retention, type RetentionParts } from '../base/retention.ts'
import type { Notices } from './notices.ts'

export interface EndedAgentsParts extends RetentionParts {
  notices: Notices
}

const isChild = (name: string): boolean => localNameOf(name).includes('.')

/** How long a home keeps what ended agents left. Each kind has its own room, so no flood of one takes another's. */
export class EndedAgents {
  private readonly unread: Retention
  private readonly read: Retention
  private readonly runs: Retention
  private readonly children: Retention

  constructor(parts: EndedAgentsParts, forget: (name: string) => void) {
    const { endedAgents, unreadResults } = retentionLimits
    this.unread = new Retention(parts, 'unread-result', unreadResults, name => {
      forget(name)
      const text = `The result of ${name} was deleted unread, since ${unreadResults.count} later ones wait. Read results with \`are result\`.`
      parts.notices.add(name, text)
    })
    this.read = new Retention(parts, 'read-result', endedAgents, forget)
    this.runs = new Retention(parts, 'ended-run', endedAgents, forget)
    // Releases up to 0.2.0 kept every kind here, and did not note what had been read.
    this.children = new Retention(parts, 'ended', endedAgents, name =>
      isChild(name) ? forget(name) : this.unread.keep(name),
    )
  }

  keep(name: string, isScheduled: boolean): void {
    if (isChild(name)) this.children.keep(name)
    else (isScheduled ? this.runs : this.unread).keep(name)
  }

  /** The owner has been given the result. */
  noteRead(name: string): void {
    if (isChild(name) || (this.unread.keptAt(name) ?? this.children.keptAt(name)) === undefined)
      return
    this.spare(name)
    this.read.keep(name)
  }

  spare(name: string): void {
    for (const kind of [this.unread, this.read, this.runs, this.children]) kind.spare(name)
  }
}
