import { type JobReport, type Message, RootAgent, type SummaryUpdate } from 'are-agents/agent'
import { localNameOf } from '../../formats/names.ts'
import { type Match, searchLimits } from '../../formats/search.ts'
import { changeNotice } from './mission.ts'

interface State {
  /** Of the summary that the last notice told of. */
  digest: string
  /** The requests whose jobs are running, by the job's id. */
  orders: Map<number, Message>
}

interface Request {
  words?: string
  limit?: number
  names?: string[]
  add?: string[]
  replace?: string[]
  remove?: string
  version?: string
}

/** A peer that misses a notice gets another when it connects again. */
const noticeLifeMs = 60_000

/** The component library agent, one at each peer. It answers for that peer's warehouse. */
export class CLAgent extends RootAgent<State> {
  async start(): Promise<void> {
    this.state = { digest: '', orders: new Map() }
    await this.watch()
  }

  async onMessage(message: Message): Promise<void> {
    if (message.performative !== 'request') return
    // A stationary agent keeps its state under new code, and the first release kept none.
    if (!this.state?.orders) await this.start()
    try {
      await this.serve(message, Object(message.content))
    } catch (error) {
      this.decline(message, 'failure', (error as Error).message)
    }
  }

  async watch(): Promise<void> {
    await this.use('directory').watch('changed', this.state.digest)
  }

  async changed(report: JobReport<SummaryUpdate & { mailTo?: string[] }>): Promise<void> {
    if ('error' in report) {
      this.log(report.error)
      this.after(noticeLifeMs, 'watch')
      return
    }
    const { mailTo = [], ...update } = report.result
    for (const name of mailTo) {
      this.send(`DLAgent@${name}`, {
        performative: 'inform',
        protocol: changeNotice,
        content: update,
        expiresInMs: noticeLifeMs,
      })
    }
    this.state.digest = report.result.digest
    await this.watch()
  }

  stocked(report: JobReport<unknown>): void {
    const request = this.state.orders.get(report.id)
    if (!request) return
    this.state.orders.delete(report.id)
    if ('error' in report) this.decline(request, 'failure', report.error)
    else this.reply(request, { performative: 'inform', content: report.result })
  }

  private async serve(message: Message, request: Request): Promise<void> {
    const { words, limit = searchLimits.ranked, names, add, replace, remove, version } = request
    const paths = add ?? replace
    const inform = (content: unknown): void =>
      this.reply(message, { performative: 'inform', content })
    if (words !== undefined) return inform(await this.search(words, limit, names))
    if (paths === undefined && remove === undefined) {
      const forms = '{words, limit}, {add: paths}, {replace: paths} or {remove: name, version}'
      return this.decline(message, 'not-understood', `${this.name} takes ${forms}.`)
    }
    // The host sees only this agent, whose level is the highest, so the check has to be here.
    // Any peer that has hosted one of the owner's agents can write in its name, but none as `User`.
    if (message.level !== 'owner' || localNameOf(message.sender) !== 'User')
      return this.decline(
        message,
        'refuse',
        `Only its owner may have ${this.name} change anything, with \`are send\`. An agent uses the warehouse service.`,
      )
    if (paths === undefined) return inform({ removed: await this.remove(remove ?? '', version) })
    const job = await this.use('warehouse').add('stocked', paths, { replace: add === undefined })
    this.state.orders.set(job, message)
  }

  private async search(words: string, limit: number, names?: string[]): Promise<Match[]> {
    const matches = await this.use('warehouse').search(words, limit, names)
    return matches.map(({ name, version, description, score, filesHash, addedBy, addedAt }) => {
      return { name, version, description, score, filesHash, addedBy, addedAt }
    })
  }

  private async remove(name: string, version?: string): Promise<object[]> {
    const warehouse = this.use('warehouse')
    const held = await warehouse.versions(name)
    const doomed = held.filter(info => version === undefined || info.version === version)
    if (doomed.length === 0)
      throw new Error(`${this.here.name} does not hold ${name}${version ? `@${version}` : ''}.`)
    await warehouse.remove(name, version)
    return doomed.map(info => ({ name, version: info.version }))
  }

  private decline(message: Message, performative: string, reason: string): void {
    this.reply(message, { performative, content: { reason } })
  }
}
