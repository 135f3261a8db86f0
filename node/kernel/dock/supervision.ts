// A child tells its parent of its end. The home steps in where that word cannot come, or may have
// gone down with a disk. The parent takes whichever comes first.
import type { ErrorRecord } from '../../../agents/formats/error-record.ts'
import type { Members } from '../../network/membership/members.ts'
import type { Store } from '../../platform/store/store.ts'
import { Table } from '../../platform/store/table.ts'
import type { Positions } from '../directory/positions.ts'
import { childEnd, endingBy } from '../mail/child-ends.ts'
import type { Post } from '../mail/post.ts'
import type { Outcome } from '../mail/reports.ts'

export interface SupervisionParts {
  store: Store
  members: Members
  positions: Positions
  post: Post
  dock: { get(name: string): object | undefined; outcomes: Table<Outcome>; losses: Table<string> }
}

interface Awaited {
  parent: string
  /** The parent runs from a copy that was made after the spawn. */
  isRecovered: boolean
}

/** The children of this home whose parents wait for their end. */
export class Supervision {
  private readonly awaited: Table<Awaited>

  constructor(private readonly parts: SupervisionParts) {
    this.awaited = new Table(parts.store, 'awaited-child')
  }

  expect(child: string, awaited: Awaited): void {
    this.awaited.put(child, awaited)
    this.review(child)
  }

  async *children(): AsyncIterable<[child: string, parent: string]> {
    for await (const [child, { parent }] of this.awaited.entries()) yield [child, parent]
  }

  /** Call it when the child has ended or is lost. */
  review(child: string): void {
    const { dock, positions, members } = this.parts
    const awaited = this.awaited.get(child)
    if (!awaited) return
    const peer = positions.get(child)?.peer
    const outcome = dock.outcomes.get(child)
    const loss = dock.losses.get(child)
    if (!dock.get(child) || peer === undefined) {
      this.tellOf(child, endingBy('lost', `${child} is lost: its home has no record of it.`))
      this.forget(child)
    } else if (outcome) {
      if (awaited.isRecovered || !members.get(peer)) this.repeatEnd(child)
    } else if (loss !== undefined) this.tellOf(child, endingBy('lost', loss))
  }

  /** The home's last word on a child that has ended. */
  repeatEnd(child: string): void {
    const { outcomes } = this.parts.dock
    const outcome = outcomes.get(child)
    const parent = this.awaited.get(child)?.parent
    // A repeat for a parent that has ended would be reported as a failure that no one had heard.
    if (outcome && parent !== undefined && !outcomes.has(parent)) this.tell(child, outcome)
    this.forget(child)
  }

  /** Returns false if no parent waits for it. */
  tellOf(child: string, error: ErrorRecord): boolean {
    return this.tell(child, { error: error.message }, error)
  }

  forget(child: string): void {
    if (this.awaited.has(child)) this.awaited.delete(child)
  }

  private tell(child: string, outcome: Outcome, error?: ErrorRecord): boolean {
    const { parent } = this.awaited.get(child) ?? {}
    if (parent === undefined) return false
    this.parts.post.enqueueFromHad(parent, { message: childEnd(parent, child, outcome, error) })
    return true
  }
}
