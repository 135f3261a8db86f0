import type { Message } from '../formats/message.ts'
import type { Encoded, TurnInput, TurnOutcome } from '../formats/turn.ts'

/** The messages that wait behind a turn's own, and how far quiet turns have come with them. */
export class Streak {
  turns = 0
  /** As the last of those turns left it. */
  state: Encoded | undefined

  constructor(
    private readonly input: TurnInput,
    private readonly followers: Message<Encoded>[],
  ) {}

  /** The next turn's input, if this outcome needs nothing from the host. */
  after(outcome: TurnOutcome): TurnInput | undefined {
    const message = this.followers[this.turns]
    if (!message || !outcome.ok || !outcome.handled || outcome.effects.length > 0) return undefined
    this.turns++
    this.state = outcome.state
    // The turn that had this input is over, and QuickJS is slow to copy.
    const { input } = this
    input.state = outcome.state
    input.counts.turns++
    input.event = { kind: 'message', message }
    return input
  }
}
