import { z } from 'zod'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import { Maps } from '../../platform/store/maps.ts'
import type { Core } from '../core.ts'
import { isHad } from '../directory/desks.ts'
import type { AgentId } from '../persistence/resident.ts'
import type { Received } from './letter.ts'

const questionSchema = z.object({
  method: z.string(),
  /** The receivers for whom the method has not been called yet. */
  waiting: z.array(z.string()),
  timeoutMs: z.number(),
  /** Absent once it has passed, while the failures wait in the inbox. */
  deadline: z.number().optional(),
})

type Question = z.infer<typeof questionSchema>

export const packedQuestionsSchema = z.array(z.tuple([z.string(), questionSchema]))

const tagPrefix = 'are-ask-'
const lapsed = Number.MAX_SAFE_INTEGER

/** The open `ask`s of each agent. Every receiver of one leads to exactly one call of its method. */
export class Questions {
  private readonly open: Maps<Question>

  constructor(private readonly core: Core) {
    this.open = new Maps(core.store, 'question')
  }

  count(id: AgentId): number {
    return this.open.size(id)
  }

  ask(
    id: AgentId,
    ask: { id: number; to: string[]; content: string; method: string; timeoutMs?: number },
  ): void {
    const { residents, post, clock } = this.core
    const { name, born, epoch } = residents.require(id)
    if (this.count(id) >= agentLimits.questions) {
      const message = `${name} has ${agentLimits.questions} questions open, which is the limit. Wait for answers before asking more.`
      throw new AreError('conflict', message)
    }
    const { method, content, timeoutMs = agentLimits.askTimeoutMs } = ask
    const replyWith = `${tagPrefix}${born}.${epoch}.${ask.id}`
    const deadline = clock.now() + timeoutMs
    const draft = { performative: 'request', content, replyWith, replyBy: deadline }
    const waiting = post.send(id, ask.to, draft, deadline)
    if (waiting.length > 0) this.put(id, replyWith, { method, waiting, timeoutMs, deadline })
  }

  nextDeadline(id: AgentId): number | undefined {
    const rank = this.open.first(id)?.rank
    return rank === lapsed ? undefined : rank
  }

  /** Queues a failure for each silent receiver, behind any answer that is already in the inbox. */
  lapse(id: AgentId, now: number): void {
    const { post } = this.core
    for (let due = this.open.first(id); due && due.rank <= now; due = this.open.first(id)) {
      const question = this.open.get(id, due.key) as Question
      this.put(id, due.key, { ...question, deadline: undefined })
      for (const receiver of question.waiting) {
        // A request that is still in the outbox expires here, and that more exact failure comes first.
        post.expire(id, receiver, now)
        const reason = `${receiver} did not answer within ${question.timeoutMs} ms.`
        post.tellFailure(id, { replyWith: due.key }, { reason, receiver, arrived: 'yes' })
      }
    }
  }

  /** The method that a message is the awaited answer for, if any. */
  methodFor(id: AgentId, message: Received): string | undefined {
    const question =
      message.inReplyTo === undefined ? undefined : this.open.get(id, message.inReplyTo)
    return question?.waiting.includes(answererOf(message)) ? question.method : undefined
  }

  /** A failure notice for a receiver that has already been accounted for. */
  isSpent(id: AgentId, message: Received): boolean {
    const isNotice = isHad(message.sender) && message.inReplyTo?.startsWith(tagPrefix) === true
    return isNotice && this.methodFor(id, message) === undefined
  }

  answered(id: AgentId, message: Received): void {
    const tag = message.inReplyTo
    const question = tag === undefined ? undefined : this.open.get(id, tag)
    if (tag === undefined || !question) return
    const waiting = question.waiting.filter(receiver => receiver !== answererOf(message))
    if (waiting.length > 0) this.put(id, tag, { ...question, waiting })
    else this.open.delete(id, tag)
  }

  pack(id: AgentId): [string, Question][] {
    return this.open.entries(id)
  }

  unpack(id: AgentId, questions: [string, Question][], shiftMs: number): void {
    for (const [tag, question] of questions) {
      const deadline = question.deadline === undefined ? undefined : question.deadline + shiftMs
      this.put(id, tag, { ...question, deadline })
    }
  }

  clear(id: AgentId): void {
    this.open.clear(id)
  }

  private put(id: AgentId, tag: string, question: Question): void {
    this.open.put(id, tag, question, question.deadline ?? lapsed)
  }
}

/** Any peer's HAD may report a failure in a receiver's place, but none may answer for it. */
function answererOf({ sender, about, performative }: Received): string {
  return isHad(sender) && performative === 'failure' ? (about ?? sender) : sender
}
