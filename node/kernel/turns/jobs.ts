import { detailsOf } from '../../../agents/formats/error-record.ts'
import { decode } from '../../../agents/formats/state-codec.ts'
import { serviceErrorOf } from '../../errors.ts'
import type { Tasks } from '../base/tasks.ts'
import { type Backlog, reportOf } from '../lifecycle/backlog.ts'
import { type AgentId, isFrozen, type Job } from '../persistence/resident.ts'
import { isStranger } from '../security/access.ts'
import { callerOf, checkedArgs, findMethod, type ServicesParts } from './services.ts'

export interface JobsParts extends ServicesParts {
  tasks: Tasks
  backlog: Backlog
  scheduler: { wake(id: AgentId): void }
}

/** Long work that a host service does for an agent. Each job is reported once, in a later turn. */
export class Jobs {
  private readonly running = new Map<AgentId, Map<number, AbortController>>()

  constructor(private readonly parts: JobsParts) {}

  add(id: AgentId, jobs: Job[]): void {
    const { counts, jobs: earlier } = this.parts.residents.require(id)
    this.parts.residents.patch(id, {
      jobs: [...earlier, ...jobs],
      counts: { ...counts, jobs: counts.jobs + jobs.length },
    })
    this.parts.tasks.whenDurable(() => this.resume(id))
  }

  /** Starts every stored job that is not running. */
  resume(id: AgentId): void {
    const resident = this.parts.residents.get(id)
    if (!resident || isFrozen(resident) || isStranger(this.parts.members, resident.owner)) return
    for (const job of resident.jobs) {
      const running = this.running.get(id) ?? new Map<number, AbortController>()
      if (running.has(job.id)) continue
      const controller = new AbortController()
      this.running.set(id, running.set(job.id, controller))
      this.parts.tasks.detach(() => this.run(id, job, controller.signal))
    }
  }

  /** For an agent that is about to freeze, which aborts them. It hears of each at its next stop. */
  reportCancelled(id: AgentId): void {
    const error = `The job was cancelled because the agent left ${this.parts.members.self.name}.`
    for (const job of this.parts.residents.require(id).jobs) this.report(id, job, { error })
  }

  abort(id: AgentId): void {
    for (const controller of this.running.get(id)?.values() ?? []) controller.abort()
    this.running.delete(id)
  }

  abortAll(): void {
    for (const id of this.running.keys()) this.abort(id)
  }

  private async run(id: AgentId, job: Job, signal: AbortSignal): Promise<void> {
    let outcome: object
    try {
      const caller = callerOf(this.parts, this.parts.residents.require(id))
      const method = findMethod(this.parts, caller, job.service, job.method)
      const args = checkedArgs(method, `${job.service}.${job.method}`, decode(job.args))
      outcome = { result: await method.run(args, caller, signal) }
    } catch (error) {
      const record = serviceErrorOf(error)
      outcome = { error: record.message, name: record.name, ...detailsOf(record) }
    }
    if (signal.aborted) return
    const running = this.running.get(id)
    if (running?.delete(job.id) && running.size === 0) this.running.delete(id)
    this.parts.tasks.run(() => this.report(id, job, outcome))
  }

  private report(id: AgentId, job: Job, outcome: object): void {
    const { residents, backlog, scheduler } = this.parts
    residents.patch(id, { jobs: residents.require(id).jobs.filter(other => other.id !== job.id) })
    backlog.urgent.push(id, reportOf(job, outcome))
    scheduler.wake(id)
  }
}
