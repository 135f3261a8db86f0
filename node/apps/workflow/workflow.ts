import type { Tool } from '../../../agents/apps/workflow/formats/views.ts'
import type { Store } from '../../platform/store/store.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { AppHost } from '../app-host.ts'
import { Alerts } from './alerts/alerts.ts'
import { FileStore } from './files/file-store.ts'
import { Replication } from './files/replication.ts'
import { Workbench } from './files/workbench.ts'
import { workflowLimits as limits } from './limits.ts'
import { Exchange } from './record/exchange.ts'
import { type Header, Records } from './record/records.ts'
import { Register, Repository } from './repository.ts'
import { StandIns } from './stand-ins.ts'

/** A person's own say on when to do something. */
export interface Plan {
  priority?: number
  dueAt?: number
}

export interface InformalTask extends Plan {
  item: string
  task: string
  room?: string
  addedAt: number
}

/** What this peer's person keeps to themself. */
class Person {
  readonly about: Table<{ fullName?: string; skills: string[] }>
  readonly tools: Register<Tool & { application: string }>
  readonly informal: Register<InformalTask>
  /** By instance and task. */
  readonly plans: Table<Plan>

  constructor(store: Store) {
    this.about = new Table(store, 'workflow-person')
    this.tools = new Register(store, 'tools', limits.tools)
    this.informal = new Register(store, 'tasks', limits.informalTasks)
    this.plans = new Table(store, 'workflow-plan')
  }
}

/** These have to run at every peer that holds an instance. */
const keepers = ['WorkflowAgent', 'CommunicationAgent', 'StorageAgent']

/** All that the workflow agents keep at this peer. */
export class Workflow {
  readonly records: Records
  readonly exchange: Exchange
  readonly repository: Repository
  readonly standIns: StandIns
  readonly person: Person
  readonly alerts: Alerts
  readonly fileStore: FileStore
  readonly replication: Replication
  readonly workbench: Workbench
  /** Rises with each change, from 0 at the peer's start. */
  revision = 0

  constructor(
    readonly host: AppHost,
    folders: { deliverables: string; work: string },
  ) {
    const changed = (): void => this.changed()
    this.records = new Records(host, () => {
      changed()
      host.tasks.detach(() => {
        for (const name of keepers) host.builtIns.sought(`${name}@${host.members.self.name}`)
      })
    })
    this.exchange = new Exchange(host, this.records, changed)
    this.repository = new Repository(host.store)
    this.standIns = new StandIns(host, changed)
    this.person = new Person(host.store)
    this.alerts = new Alerts(host, changed)
    this.fileStore = new FileStore(folders.deliverables, folders.work, instance => {
      this.replication.recount(instance)
      changed()
    })
    this.replication = new Replication(host, this.records, this.fileStore)
    this.workbench = new Workbench(folders.work, this.fileStore)
  }

  changed(): void {
    this.revision++
    this.host.signals.raise('workflow')
  }

  forget(header: Header): void {
    const { instance } = header
    for (const task of this.records.get(instance)?.tasks.keys() ?? [])
      this.person.plans.delete(keyOf(instance, task))
    this.exchange.forget(header)
    this.replication.recount(instance)
    this.records.forget(header)
    const { tasks } = this.host
    tasks.whenDurable(() => {
      for (const files of [this.fileStore, this.workbench])
        tasks.detach(() => files.forget(instance))
    })
  }
}
