import {
  type DeliveryFailure,
  type GrepHit,
  type JobReport,
  type Message,
  type MoveFailure,
  type PackageVersion,
  RootAgent,
  type Slice,
  type TurnFailure,
} from 'are-agents/agent'
import { type Match, type Stage, stagesOf, type Usage } from '../formats/search.ts'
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

/** Well within the time after which the `DLAgent` takes silence for a loss. */
const pulseMs = 3000

const idOf = ({ name, version }: PackageVersion): string => `${name}@${version}`

/**
 * The component retrieval agent. It carries a question from peer to peer, and mails each finding
 * home at once, so that nothing found is lost with a peer that dies under it.
 */
export class CRAgent extends RootAgent<Mission & { visit?: Visit | undefined }> {
  start(mission: Mission): void {
    this.state = mission
    // Its home may be gone by then, and unable to call it off.
    this.after(mission.timeoutMs, 'giveUp')
    this.onward()
  }

  async arrive(): Promise<void> {
    const { question, limit, itinerary, patienceMs } = this.state
    await this.reportChanges(itinerary[0]?.digest ?? '')
    if (!question) return this.leave()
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
      await this.use('trial').run('sliced', { ...slice, examples, ...(name && { export: name }) })
  }

  /** Leaves out a package that has been removed since it was tried. */
  private async describe(hits: Candidate[]): Promise<Match[]> {
    const wanted = hits.map(({ name, version }) => ({ name, version }))
    const held = hits.length > 0 ? await this.use('warehouse').describe(wanted) : []
    return hits.flatMap((hit, at) => {
      const info = held[at]
      if (!info) return []
      const { description, filesHash, addedBy, addedAt } = info
      return { score: 0, ...hit, description, filesHash, addedBy, addedAt }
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
    this.report({ end: {}, ...finding })
    if (this.state.visit) this.cancel(this.state.visit.pulseTimer)
    this.state.visit = undefined
    this.state.itinerary.shift()
    this.onward()
  }

  private onward(): void {
    const [next] = this.state.itinerary
    if (next) this.go(next.peer, 'arrive', { timeoutMs: this.state.patienceMs })
    else this.finish()
  }
}
