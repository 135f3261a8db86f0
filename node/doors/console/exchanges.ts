import type { Draft } from '../../../agents/formats/message.ts'
import type { Encoded } from '../../../agents/formats/turn.ts'
import type { Received } from '../../kernel/mail/letter.ts'
import type { Correspondence, UserDesk } from '../../kernel/mail/user-desk.ts'
import { consoleLimits } from '../../limits.ts'

export interface Exchange {
  id: number
  agent: string
  /** Tells the agent from a later one of the same name. */
  born: number | undefined
  sentAt: number
  message: Draft<Encoded>
  letter: Correspondence
  replies: Received[]
  /** Earlier replies that had to make room. */
  droppedReplies: number
}

/**
 * Messages sent from the console, with their replies. The peer listens, and not the page, so a
 * reply is there however late it comes and wherever the user is by then. They are in memory only.
 */
export class Exchanges {
  /** Changes with each message and reply. */
  revision = 0
  private readonly kept: Exchange[] = []

  constructor(private readonly desk: UserDesk) {}

  send(begun: Pick<Exchange, 'agent' | 'born' | 'sentAt' | 'message'>): void {
    const letter = this.desk.send(begun.agent, begun.message, reply => {
      exchange.replies.push(reply)
      this.revision++
      this.trim(exchange)
    })
    const exchange: Exchange = {
      ...{ ...begun, id: ++this.revision, letter },
      ...{ replies: [], droppedReplies: 0 },
    }
    this.kept.push(exchange)
    this.trim(exchange)
  }

  /** The newest first. */
  with(agent: string, born: number | undefined): Exchange[] {
    return this.kept.filter(one => one.agent === agent && one.born === born).reverse()
  }

  /** An agent that never stops replying loses its own older replies before others lose theirs. */
  private trim(grown: Exchange): void {
    const { count, replies, chars } = consoleLimits.exchanges
    const { kept } = this
    while (grown.replies.length > replies || (grown.replies.length > 1 && charsOf(grown) > chars)) {
      grown.replies.shift()
      grown.droppedReplies++
    }
    const isOver = (): boolean =>
      kept.length > count || kept.reduce((sum, one) => sum + charsOf(one), 0) > chars
    while (kept.length > 1 && isOver()) kept.shift()?.letter.close()
  }
}

function charsOf({ message, replies }: Exchange): number {
  return [message, ...replies].reduce((sum, { content = '' }) => sum + content.length, 0)
}
