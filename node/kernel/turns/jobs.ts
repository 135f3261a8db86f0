import { detailsOf } from '../../../agents/formats/error-record.ts'
import { decode } from '../../../agents/formats/state-codec.ts'
import { hashOf } from '../../../crypto/hash.ts'
import { serviceErrorOf } from '../../errors.ts'
import type { Tasks } from '../base/tasks.ts'
import { type Backlog, reportOf } from '../lifecycle/backlog.ts'
import { type AgentId, isFrozen, type Job, nameOf } from '../persistence/resident.ts'
import { isStranger } from '../security/access.ts'
import {
  auditIfForbidden,
  callerOf,
  checkedArgs,
  findMethod,
  type ServicesParts,
} from './services.ts'

export interface JobsParts extends ServicesParts {
  tasks: Tasks
  backlog: Backlog
  scheduler: { wake(id: AgentId): void }
}

/** Long work that a host service does for an agent. Each job is reported once, in a later turn. */
export class Jobs {
  private readonly running = new Map<AgentId, Map<number, AbortController>>()
  /** Those whose turn is not durable yet. Any other that is not running may have run before. */
  private readonly fresh = new Set<string>()

  constructor(private readonly parts: JobsParts) {}

  add(id: AgentId, jobs: Job[]): void {
    const { counts, jobs: earlier } = this.parts.residents.require(id)
    this.parts.residents.patch(id, {
      jobs: [...earlier, ...jobs],
      counts: { ...counts, jobs: counts.jobs + jobs.length },
    })
    for (const job of jobs) this.fresh.add(`${id} ${job.id}`)
    this.parts.tasks.whenDurable(() => {
      this.resume(id)
      for (const job of jobs) this.fresh.delete(`${id} ${job.id}`)
    })
  }

  /** Starts every stored job that is not running. */
  resume(id: AgentId): void {
    const resident = this.parts.residents.get(id)
    if (!resident || isFrozen(resident) || isStranger(this.parts.members, resident)) return
    for (const job of resident.jobs) {
      const running = this.running.get(id) ?? new Map<number, AbortController>()
      if (running.has(job.id)) continue
      const controller = new AbortController()
      this.running.set(id, running.set(job.id, controller))
      if (this.fresh.has(`${id} ${job.id}`))
        this.parts.tasks.detach(() => this.run(id, job, controller.signal))
      else this.retry(id, job, controller.signal)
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

  abortStrangers(): void {
    const { residents, members } = this.parts
    for (const id of this.running.keys()) {
      const resident = residents.get(id)
      if (resident && isStranger(members, resident)) this.abort(id)
    }
  }

  abortAll(): void {
    for (const id of this.running.keys()) this.abort(id)
  }

  /** The number is stored first, so that no two attempts get the same. */
  private retry(id: AgentId, job: Job, signal: AbortSignal): void {
    const { residents, tasks } = this.parts
    const next = { ...job, attempt: (job.attempt ?? 1) + 1 }
    const jobs = residents.require(id).jobs.map(other => (other.id === job.id ? next : other))
    residents.patch(id, { jobs })
    tasks.whenDurable(() => {
      if (!signal.aborted) tasks.detach(() => this.run(id, next, signal))
    })
  }

  private async run(id: AgentId, job: Job, signal: AbortSignal): Promise<void> {
    let outcome: object
    try {
      const resident = this.parts.residents.require(id)
      const caller = callerOf(this.parts, resident)
      // An agent that is recovered from a checkpoint numbers its jobs again, in a later epoch.
      const identity = [this.parts.members.self.key, id, resident.epoch, job.id].join(' ')
      const attempt = { id: hashOf(identity).slice(0, 32), attempt: job.attempt ?? 1 }
      const method = findMethod(this.parts, caller, job.service, job.method)
      const args = checkedArgs(method, `${job.service}.${job.method}`, decode(job.args))
      outcome = { result: await method.run(args, caller, signal, attempt) }
    } catch (error) {
      auditIfForbidden(this.parts.audit, nameOf(id), error)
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
