// Rule 3: mail arrives once and in order, or its sender gets a failure that tells the truth.
import type { DeliveryFailure, Message } from '../../../agents/formats/message.ts'
import { decode } from '../../../agents/formats/state-codec.ts'
import type { World } from '../world/world.ts'
import type { Biography, Committed, History } from './history.ts'

/** One message for one receiver. The workload makes each content a number of its own. */
interface Letter {
  content: string
  /** Its place among all that was ever sent. */
  order: number
  sender: Biography
  receiver: string
  mayExpire: boolean
  /** Each bearer and epoch that has read it. */
  readBy: Set<string>
  failures: DeliveryFailure['arrived'][]
  /** For an `ask`: the epochs in which its method has been called. */
  answeredIn?: Set<number>
}

export class MailRules {
  private readonly letters = new Map<string, Letter>()
  /** The content of each `ask`, by its asker and the tag that its answers carry. */
  private readonly asks = new Map<string, string>()
  private readonly lastRead = new Map<string, number>()

  constructor(
    private readonly world: World,
    private readonly history: History,
  ) {}

  get count(): number {
    return this.letters.size
  }

  wasSent(content: string, receiver: string): boolean {
    return this.letters.has(`${content} ${receiver}`)
  }

  noteSent(sender: Biography, content: string, to: string[], terms: Partial<Letter>): void {
    for (const receiver of to) {
      this.letters.set(`${content} ${receiver}`, {
        ...{ content, sender, receiver, order: this.letters.size },
        ...{ mayExpire: false, readBy: new Set(), failures: [] },
        ...structuredClone(terms),
      })
    }
  }

  check(turn: Committed): void {
    const { agent, input, effects, fresh } = turn
    if (fresh?.kind === 'message') {
      const { message, method } = fresh
      if (method && !agent.forked) this.checkAnswer(turn, message)
      if (message.performative === 'failure') this.checkFailure(turn, message)
      else this.checkRead(turn, message)
    }
    for (const effect of effects) {
      if (effect.kind === 'send') {
        const mayExpire = effect.draft.expiresInMs !== undefined
        this.noteSent(agent, effect.draft.content!, effect.to, { mayExpire })
      } else if (effect.kind === 'ask') {
        this.asks.set(`${agent.id} ${input.epoch}.${effect.id}`, effect.content)
        this.noteSent(agent, effect.content, effect.to, { mayExpire: true, answeredIn: new Set() })
      }
    }
  }

  /** What has yet to happen. With `noticesLost`, a disk that held failure notices is gone. */
  *outstanding(noticesLost: boolean): Iterable<string> {
    for (const letter of this.letters.values()) {
      const { sender, receiver, readBy, failures, mayExpire, answeredIn } = letter
      if (answeredIn?.size === 0 && !sender.ended && !sender.excused) {
        yield `the ask in ${describe(letter)} has not called its method`
      }
      if (readBy.size > 0 || this.isExcused(letter)) continue
      const bearers = this.history.bearersOf(receiver)
      const isAlive = bearers.length === 1 && !bearers[0].ended && /\d@/.test(receiver)
      if (isAlive && (!mayExpire || failures.includes('yes'))) {
        yield `${describe(letter)} has not been read`
      } else if (failures.length === 0 && !sender.ended && !answeredIn && !noticesLost) {
        yield `${describe(letter)} has neither been read nor failed`
      }
    }
  }

  private checkRead({ agent, input }: Committed, { content, sender }: Message<string>): void {
    const letter = this.letters.get(`${content} ${agent.name}`)
    if (letter?.sender.name !== sender) {
      this.world.fail(`Durable first: ${agent.name} read ${content}, which ${sender} never sent.`)
      return
    }
    const reader = `${agent.id} ${input.epoch}`
    const isStrict = !this.isExcused(letter)
    const mayRepeat = letter.sender.excused || agent.forked
    if (isStrict ? letter.readBy.size > 0 : letter.readBy.has(reader) && !mayRepeat) {
      this.world.fail(`Mail once: ${describe(letter)} was read twice.`)
    }
    const pair = `${letter.sender.id} ${agent.id}`
    if (isStrict && letter.order < (this.lastRead.get(pair) ?? 0)) {
      this.world.fail(`Mail in order: ${describe(letter)} was read after a later one.`)
    }
    this.lastRead.set(pair, letter.order)
    letter.readBy.add(reader)
    this.checkTruth(letter)
  }

  private checkFailure({ agent }: Committed, message: Message<string>): void {
    const { receiver, arrived } = decode(message.content) as DeliveryFailure
    const content = message.conversationId ?? this.askedIn(agent, message)
    // The notice of a child that could not start is about no message.
    const letter = this.letters.get(`${content} ${receiver}`)
    if (!letter) return
    letter.failures.push(arrived)
    this.checkTruth(letter)
  }

  private checkAnswer({ agent, input }: Committed, message: Message<string>): void {
    const isFailure = message.performative === 'failure'
    const from = isFailure ? (decode(message.content) as DeliveryFailure).receiver : message.sender
    const answeredIn = this.letters.get(`${this.askedIn(agent, message)} ${from}`)?.answeredIn
    if (!answeredIn || answeredIn.has(input.epoch)) {
      this.world.fail(`Asks: ${agent.name} got an answer of ${from} that it was not waiting for.`)
    }
    answeredIn?.add(input.epoch)
  }

  private checkTruth(letter: Letter): void {
    if (letter.readBy.size > 0 && letter.failures.includes('no') && !this.isExcused(letter)) {
      this.world.fail(
        `Truthful failures: ${describe(letter)} was read, and reported as not arrived.`,
      )
    }
  }

  private askedIn(asker: Biography, { inReplyTo = '' }: Message<string>): string | undefined {
    return this.asks.get(`${asker.id} ${inReplyTo.slice(inReplyTo.indexOf('.') + 1)}`)
  }

  private isExcused({ sender, receiver }: Letter): boolean {
    return sender.excused || this.history.bearersOf(receiver).some(bearer => bearer.excused)
  }
}

function describe({ content, sender, receiver }: Letter): string {
  return `message ${content} from ${sender.name} to ${receiver}`
}
