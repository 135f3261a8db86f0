import {
  type ConversationId,
  type JobReport,
  type Message,
  RootAgent,
  signal,
} from 'are-agents/agent'
import type { Match } from '../formats/search.ts'
import { order, type Serving } from './orders.ts'
import { undelivered } from './undelivered.ts'

interface State {
  /** Who waits for each running job. Release 0.1.0 kept the request itself. */
  orders: Map<number, ConversationId<Serving> | Message>
}

/** The component library agent, one at each peer. It answers for that peer's warehouse. */
export class CLAgent extends RootAgent<State> {
  static conversations = { CRCL: order, undelivered }

  start(): void {
    this.state = { orders: new Map() }
  }

  /** Homes of releases up to 0.2.0 hold a job that reports to this, or a timer for `watch`. */
  changed(): void {}

  watch(): void {}

  async stock(
    paths: string[],
    options: { replace: boolean },
    waiting: ConversationId<Serving>,
  ): Promise<void> {
    this.state.orders.set(await this.use('warehouse').add('stocked', paths, options), waiting)
  }

  stocked(report: JobReport<unknown>): void {
    const waiting = this.state.orders.get(report.id)
    this.state.orders.delete(report.id)
    if (waiting === undefined) return
    if (typeof waiting === 'string') signal(this, waiting, 'stocked', report)
    else if ('error' in report)
      this.reply(waiting, { performative: 'failure', content: { reason: report.error } })
    else this.reply(waiting, { performative: 'inform', content: report.result })
  }

  async search(
    words: string,
    limit: number,
    names: string[] | undefined,
    level: Message['level'],
  ): Promise<Match[]> {
    const matches = await this.use('warehouse').search(words, limit, names, level)
    return matches.map(
      ({ keywords: _keywords, license: _license, author: _author, ...match }) => match,
    )
  }

  async remove(name: string, version?: string): Promise<object[]> {
    const warehouse = this.use('warehouse')
    const held = await warehouse.versions(name)
    const doomed = held.filter(info => version === undefined || info.version === version)
    if (doomed.length === 0)
      throw new Error(`${this.here.name} does not hold ${name}${version ? `@${version}` : ''}.`)
    await warehouse.remove(name, version)
    return doomed.map(info => ({ name, version: info.version }))
  }
}
