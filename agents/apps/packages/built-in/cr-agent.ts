import {
  type DeliveryFailure,
  type GrepHit,
  type IndexState,
  type JobReport,
  type Message,
  type MoveFailure,
  type PackageVersion,
  RootAgent,
  type Slice,
  type TurnFailure,
} from 'are-agents/agent'
import { type Match, type Stage, searchLimits, stagesOf, type Usage } from '../formats/search.ts'
import { type Finding, findings, type Mission } from './mission.ts'

/** A package that has passed the stages so far, with what they learnt of it. */
type Candidate = PackageVersion & Partial<GrepHit & Usage> & { score?: number }

interface Visit {
  /** The first is under way. */
  stages: Stage[]
  /** Absent while nothing has narrowed the search. */
  candidates?: Candidate[] | undefined
  passed: Candidate[]
  tried: number
  pulseTimer: number
}

interface State extends Mission {
  visit?: Visit | undefined
  /** For indexes, on the whole itinerary. */
  waitedMs?: number
  /** Why the present visit cannot cover all that the peer holds. */
  shortfall?: string | undefined
}

/** Well within the time after which the `DLAgent` takes silence for a loss. */
const pulseMs = 3000

const idOf = ({ name, version }: PackageVersion): string => `${name}@${version}`

/**
 * The component retrieval agent. It carries a question from peer to peer, and mails each finding
 * home at once, so that nothing found is lost with a peer that dies under it.
 */
export class CRAgent extends RootAgent<State> {
  start(mission: Mission): void {
    this.state = mission
    // Its home may be gone by then, and unable to call it off.
    this.after(mission.timeoutMs, 'giveUp')
    this.onward()
  }

  async arrive(): Promise<void> {
    const { question, itinerary, timeoutMs, waitedMs = 0 } = this.state
    // A peer that closes its directory may still be searched.
    const distrusted = await this.use('directory')
      .distrusted()
      .catch(() => undefined)
    if (distrusted !== undefined) {
      const reason = `The search agent was a guest there, because its route included ${distrusted}.`
      return this.leave({ end: { reason, distrusted: true } })
    }
    await this.reportChanges(itinerary[0]?.digest ?? '')
    if (!question) return this.leave()
    if (question.words === undefined) return this.begin()
    const index = await this.use('warehouse').indexState()
    const leftMs = Math.min(timeoutMs / 2, searchLimits.indexWaitMs) - waitedMs
    if (!index.isWorking || leftMs <= 0) return this.begin(index)
    this.report({ found: { matches: [], work: { stage: 'index', tried: 0, untried: [] } } })
    this.state.visit = {
      stages: [],
      passed: [],
      tried: 0,
      pulseTimer: this.after(pulseMs, 'pulse'),
    }
    await this.use('warehouse').awaitIndex('indexed', leftMs)
  }

  async indexed(report: JobReport<IndexState & { waitedMs: number }>): Promise<void> {
    if ('error' in report) return this.leave({ end: { reason: report.error } })
    this.endWork()
    this.state.waitedMs = (this.state.waitedMs ?? 0) + report.result.waitedMs
    await this.begin(report.result)
  }

  private async begin(index?: IndexState): Promise<void> {
    const { question = {}, limit, patienceMs } = this.state
    if (index && index.count > 0) {
      const { unindexed: untried, count } = index
      this.report({ found: { matches: [], work: { stage: 'index', tried: 0, untried } } })
      if (count > untried.length)
        this.state.shortfall = `The functions of ${count} of its packages are not indexed yet.`
    }
    const { words, names } = question
    const stages = stagesOf(question)
    if (stages.length === 0) {
      return this.ask(`CLAgent@${this.here.name}`, { words, limit, names }, 'hear', {
        timeoutMs: patienceMs,
      })
    }
    const candidates = words === undefined ? undefined : await this.use('warehouse').scores(words)
    const pulseTimer = this.after(pulseMs, 'pulse')
    this.state.visit = { stages, candidates, passed: [], tried: 0, pulseTimer }
    await this.work(this.state.visit)
  }

  hear({ performative, content }: Message<Match[] | DeliveryFailure>): void {
    if (performative === 'inform' && Array.isArray(content))
      this.leave({ found: { matches: content } })
    else this.leave({ end: { reason: String(Object(content).reason), unheard: true } })
  }

  async sliced(report: JobReport<Slice<Candidate>>): Promise<void> {
    const { visit } = this.state
    const stage = visit?.stages[0]
    if (!visit || !stage) return
    if ('error' in report) return this.leave({ end: { reason: report.error } })
    const { hits, tried, untried, cursor, gaveUp } = report.result
    const known = new Map(visit.candidates?.map(candidate => [idOf(candidate), candidate]))
    const passed = hits.map(hit => ({ ...known.get(idOf(hit)), ...hit }))
    const isLast = visit.stages.length === 1
    if (!isLast) visit.passed.push(...passed)
    visit.tried += tried
    const matches = isLast ? await this.describe(passed) : []
    this.report({ found: { matches, work: { stage, tried: visit.tried, untried } } })

    if (gaveUp !== undefined) return this.leave({ end: { reason: gaveUp } })
    if (cursor === undefined) {
      visit.stages.shift()
      Object.assign(visit, { candidates: visit.passed, passed: [], tried: 0 })
    }
    await this.work(visit, cursor)
  }

  /** A slice may have to wait its turn behind other people's. */
  pulse(): void {
    if (!this.state.visit) return
    this.report({})
    this.state.visit.pulseTimer = this.after(pulseMs, 'pulse')
  }

  giveUp(): void {
    this.finish()
  }

  /** A `sorry` means that the `DLAgent` no longer listens. */
  onMessage({ sender, performative }: Message): void {
    if (sender === this.state.librarian && ['cancel', 'sorry'].includes(performative)) this.finish()
  }

  onMoveFailed({ reason }: MoveFailure): void {
    this.leave({ end: { reason, unheard: true } })
  }

  /** Such as a service that this peer denies it. No one would retry the turn. */
  onError({ error, event }: TurnFailure): void {
    if (event.kind === 'start') this.finish()
    else this.leave({ end: { reason: error.message } })
  }

  private async work({ stages, candidates }: Visit, cursor?: string): Promise<void> {
    const [stage] = stages
    if (!stage || candidates?.length === 0) return this.leave()
    const { where = '', grep, examples = [], export: name } = this.state.question ?? {}
    const packages = candidates?.map(({ name, version }) => ({ name, version }))
    const slice = { ...(packages && { packages }), ...(cursor !== undefined && { cursor }) }
    const sifting = this.use('sifting')
    if (stage === 'where') await sifting.where('sliced', { ...slice, predicate: where })
    else if (stage === 'grep' && grep) await sifting.grep('sliced', { ...slice, pattern: grep })
    else
      await this.use('trial').run('sliced', {
        ...slice,
        ...this.state.itinerary[0]?.share,
        examples,
        ...(name && { export: name }),
      })
  }

  /** Leaves out a package that has been removed since it was tried. */
  private async describe(hits: Candidate[]): Promise<Match[]> {
    const wanted = hits.map(({ name, version }) => ({ name, version }))
    const held = hits.length > 0 ? await this.use('warehouse').describe(wanted) : []
    return hits.flatMap((hit, at) => {
      const info = held[at]
      if (!info) return []
      const { description, filesHash, addedBy, addedAt, searchOnly, tree } = info
      return {
        score: 0,
        ...hit,
        description,
        filesHash,
        addedBy,
        addedAt,
        ...(searchOnly && { searchOnly }),
        ...(tree && { tree }),
      }
    })
  }

  private async reportChanges(digest: string): Promise<void> {
    if (this.here.name === this.home.name) return
    try {
      const summary = await this.use('directory').changes(digest)
      if (summary.digest !== digest) this.report({ summary })
    } catch (error) {
      // A peer that keeps its summary to itself may still be searched.
      this.log(error)
    }
  }

  private report(finding: Omit<Finding, 'peer'>): void {
    const { librarian, search, itinerary } = this.state
    const content = { peer: itinerary[0]?.peer, ...finding }
    this.send(librarian, {
      performative: 'inform',
      protocol: findings,
      conversationId: search,
      content,
    })
  }

  private leave(finding: Omit<Finding, 'peer'> = {}): void {
    const { shortfall: reason } = this.state
    this.report({ end: reason === undefined ? {} : { reason }, ...finding })
    this.endWork()
    this.state.shortfall = undefined
    this.state.itinerary.shift()
    this.onward()
  }

  private endWork(): void {
    if (this.state.visit) this.cancel(this.state.visit.pulseTimer)
    this.state.visit = undefined
  }

  private onward(): void {
    const [next] = this.state.itinerary
    if (next) this.go(next.peer, 'arrive', { timeoutMs: this.state.patienceMs })
    else this.finish()
  }
}
