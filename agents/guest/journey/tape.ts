import type { JournalRecord, Note } from '../../formats/journey.ts'
import type { Effect, TurnInput } from '../../formats/turn.ts'

/** One turn of a body: it writes the notes when the turn is new, and checks them in a replay. */
export class Tape {
  readonly effects: Effect[] = []
  /** The replay has left the journal. Nothing that the body catches can undo that. */
  stray: Error | undefined
  now: number
  lines = 0
  private next = 0
  private ids: number

  /** `peers` is given for a new turn. */
  constructor(
    readonly record: JournalRecord,
    readonly peers?: TurnInput['peers'],
  ) {
    this.now = record.now
    this.ids = record.ids
  }

  get isReplay(): boolean {
    return this.peers === undefined
  }

  /** In a replay, what the body should do next. */
  get expected(): Note | undefined {
    return this.isReplay ? this.record.notes[this.next] : undefined
  }

  newId(): number {
    return ++this.ids
  }

  did(what: string, digest: string, origin?: Error): void {
    if (!this.isReplay) {
      this.record.notes.push(['did', what, digest])
      return
    }
    const note = this.expected
    if (note?.[0] !== 'did' || note[1] !== what) this.strayBy(`it asks to ${what}`, origin)
    else if (note[2] !== digest) this.strayBy(`it asks to ${what} with other data`, origin)
    this.next++
  }

  /** `base64` is called for a new turn, and for its length once the replay has strayed. */
  random(base64: () => string): string {
    const note = this.expected
    this.next++
    if (note?.[0] === 'random') return note[1]
    const fresh = base64()
    if (this.isReplay) this.strayBy('it draws random numbers', undefined, note)
    else this.record.notes.push(['random', fresh])
    return fresh
  }

  skip(): void {
    this.next++
  }

  strayBy(what: string, origin = new Error(), note = this.expected): void {
    const message =
      `The journey strays from its journal: here ${what}, where it had ${inWords(note)}. ` +
      'Its body must do the same in every replay: keep what varies in a step, and change only what it has yet to reach.'
    this.stray ??= Object.assign(new Error(message), { name: 'ReplayError', stack: origin.stack })
  }
}

function inWords(note: Note | undefined): string {
  if (!note) return 'nothing more to ask for'
  if (note[0] === 'did') return `asked to ${note[1]}`
  return note[0] === 'random' ? 'drawn random numbers' : `the result of ${note[1]}`
}
