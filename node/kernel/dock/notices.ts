import { retentionLimits } from '../../limits.ts'
import type { Log } from '../../platform/log.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import { Journal } from '../base/journal.ts'
import type { PeerClock } from '../base/peer-clock.ts'

export interface NoticesParts {
  store: Store
  clock: PeerClock
  log: Log
}

export interface Notice {
  at: number
  agent: string
  text: string
}

interface Listed {
  notices: (Notice & { id: number })[]
  /** How many unread ones are no longer kept. */
  dropped: number
}

/** What went wrong while no agent or command was there to hear it. It waits here for the owner. */
export class Notices {
  private readonly journal: Journal<Notice>
  private readonly marks: Table<number>

  constructor(private readonly parts: NoticesParts) {
    const sizeOf = ({ agent, text }: Notice): number => agent.length + text.length + 32
    this.journal = new Journal(parts.store, 'notice', retentionLimits.notices, sizeOf)
    this.marks = new Table(parts.store, 'notice-mark')
  }

  /** Those that had to make room count too. */
  get unread(): number {
    return (this.journal.lastId('') ?? 0) - this.readThrough
  }

  add(agent: string, whole: string): void {
    const { clock, store, log } = this.parts
    const text = whole.slice(0, retentionLimits.noticeChars)
    this.journal.append('', { at: clock.date(), agent, text })
    store.afterCommit(() => log.info({ agent }, text))
  }

  /** Marks them all as read. */
  read(which: { all: boolean }): Listed {
    const listed = this.list(which)
    this.markRead(Infinity)
    return listed
  }

  list({ all }: { all: boolean }): Listed {
    const { readThrough } = this
    const notices = this.journal.page('', all ? 0 : readThrough, Infinity)
    return { notices, dropped: Math.max((notices[0]?.id ?? 0) - readThrough - 1, 0) }
  }

  markRead(throughId: number): void {
    const lastId = this.journal.lastId('') ?? 0
    this.marks.put('read', Math.max(this.readThrough, Math.min(throughId, lastId)))
  }

  private get readThrough(): number {
    return this.marks.get('read') ?? 0
  }
}
