// What the lifecycle is told, and what it answers with.
import type { ErrorRecord } from '../../../agents/formats/error-record.ts'
import type { Position } from '../../../migration/position.ts'
import type { Outcome, Report } from '../mail/reports.ts'
import type { Goal, Resident, Transfer } from '../persistence/resident.ts'
import type { StoredEvent } from './backlog.ts'

/** What an owner or a host has ordered. */
type OrderEvent =
  | { kind: 'suspended' | 'resumed' | 'killed' }
  | { kind: 'moveOrdered'; peer: string; returns?: boolean }
  /** It is to stop waiting for the peer that it was evacuated from. */
  | { kind: 'released' }
  /** Its owner vouches for all that it has brought home. */
  | { kind: 'trusted' }
  /** What had failed is to be tried again, or given up. */
  | { kind: 'retried' | 'discarded' }

/** What came of a turn. */
type TurnEvent =
  | { kind: 'goalSet'; goal: Goal; owed: Resident['owed'] }
  | { kind: 'goalReached' }
  /** The agent's `onMoveFailed` has run, so it alone decides what follows the move. */
  | { kind: 'moveFailureHeard' }
  /** Something went wrong that the agent did not deal with. */
  | { kind: 'failed'; error: string }
  | { kind: 'succeeded' }
  /** Nothing is left to wake it. `why` is the owner's text, and `error` the parent's. */
  | { kind: 'stalled'; hasFailed: boolean; why: string; error: ErrorRecord }
  /** `error` is what a parent is told of an outcome that is an error. */
  | { kind: 'finished'; outcome: Outcome; error?: ErrorRecord }

type MoveEvent =
  | { kind: 'offered'; transfer: Transfer }
  | { kind: 'handedOver' }
  /** The receiver does not own the agent, and never will through this transfer. */
  | { kind: 'takenBack' }
  /** No more attempts will be made. */
  | { kind: 'moveFailed'; reason: string }
  /** The peer that it was launched for has not taken it. It is offered again, however long it takes. */
  | { kind: 'placementRefused'; reason: string }
  | { kind: 'placementRetried' }

/** What bears on whether this copy is the one that counts. */
type CopyEvent =
  /** It was born, has arrived, or starts from a checkpoint. `isThere`: an ordered move led here. */
  | { kind: 'admitted'; position: Position; isThere: boolean }
  /** The peer has found it in the store, and may have lost its memory of it in a restart. */
  | { kind: 'loaded' }
  /** A restore, here or at the other end of its transfer, has hidden what happened since then. */
  | { kind: 'doubted'; since: number; hasRun?: boolean }
  /** Its home has made this copy the one that counts. `here` is this peer's name. */
  | { kind: 'epochGranted'; position: Position; here: string }
  /** The directory has a newer position for its name. `isHere`: that position is at this peer. */
  | { kind: 'positionLearned'; position: Position; isHere: boolean }
  /** A later copy of it is being admitted. */
  | { kind: 'replaced' }
  /** Its outbox is empty. */
  | { kind: 'drained' }
  /** It is due to end, and its owner has left the network, so there is no one to report to. */
  | { kind: 'disowned' }

export type LifeEvent = OrderEvent | TurnEvent | MoveEvent | CopyEvent

/** A change to the store besides the record's own. All of a step's are made in one transaction. */
export type Write =
  | { kind: 'place'; position: Position }
  | { kind: 'closeTransfer'; transfer: Transfer }
  | { kind: 'queue'; event: StoredEvent }
  | { kind: 'report'; report: Report }
  | { kind: 'reportPosition'; position: Position }
  | { kind: 'log'; line: string; level: 'info' | 'error' }
  | { kind: 'tellParent'; parent: string; reason: string }
  /** `agent` is the one in whose log it also goes. */
  | { kind: 'tellOwner'; agent: string; text: string }
  /** Tells the home again whether it is stalled, and which children it waits for. */
  | { kind: 'remindHome' }
  /** Signs the end into the travel log, tells the home and the parent, and returns unread mail. */
  | { kind: 'windUp'; outcome: Outcome; error?: ErrorRecord }
  /** Tells the senders of its unread mail that the copy which goes on may not have it. */
  | { kind: 'returnMail' }
  /** Deletes the record and all that belongs to it. */
  | { kind: 'erase' }

/** A change to memory, which no rollback could undo. So it waits until the transaction has succeeded. */
export type Action =
  | { kind: 'startMail' | 'stopMail' | 'startJobs' | 'abortJobs' }
  | { kind: 'forgetTransfer'; transfer: Transfer; outcome: 'left' | 'stayed' }
  | { kind: 'forgetDeparture' | 'forgetStreak' | 'forgetCopy' }
  /** Tells the peers that are seeking it that it takes mail here. */
  | { kind: 'announce' }
  /** Asks every member whether this held copy has been overtaken. */
  | { kind: 'inquire' }
  | { kind: 'warn'; message: string }
  /** Has the scheduler look at it. */
  | { kind: 'wake' }

export interface LifeStep {
  /** Absent once the copy is gone, and the same object if the record has not changed. */
  agent?: Resident
  writes: Write[]
  actions: Action[]
}
