import { join } from 'node:path'
import type { Caller } from '../../../kernel/turns/services.ts'
import type { AppHost } from '../../app-host.ts'
import type { Catalogue } from '../catalogue/catalogue.ts'
import type { Library } from '../directory/library.ts'
import type { Exchange } from '../warehouse/exchange.ts'
import type { Warehouse } from '../warehouse/warehouse.ts'
import { Images } from './images.ts'
import { trialLimits } from './limits.ts'
import type { Plan, Task, Verdict, Work } from './messages.ts'
import { Planner } from './planner.ts'
import { TrialQueue } from './trial-queue.ts'
import { TrialThread } from './trial-thread.ts'

export interface SandboxParts {
  host: AppHost
  warehouse: Warehouse
  exchange: Exchange
  library: Library
  catalogue: Catalogue
  /** Must be empty at each start, since an image fits only the process that wrote it. */
  folder: string
  halted: AbortSignal
}

/** The sandboxes as one asker has them, for one slice of work. */
export interface Access {
  planner: Planner
  perform(plan: Plan, work: Work): Promise<Verdict>
}

/** The only place where a peer runs packages' code. */
export class Sandboxes {
  private readonly images: Images
  private readonly freeThreads: TrialThread[]
  private readonly queue: TrialQueue

  constructor(private readonly parts: SandboxParts) {
    const { host, catalogue, folder, halted } = parts
    const blank = {}
    this.images = new Images(join(folder, 'trial'))
    this.freeThreads = Array.from(
      { length: trialLimits.threads },
      () => new TrialThread(blank, host.log, halted),
    )
    this.queue = new TrialQueue(host)
    catalogue.onChange(name => {
      for (const { receipt } of name === undefined ? [] : catalogue.entry(name).retracted)
        this.images.discard(receipt.filesHash)
    })
  }

  /** The owner pays for the time, and the level says which packages it may use. */
  accessFor({ owner, level }: Pick<Caller, 'owner' | 'level'>, signal: AbortSignal): Access {
    const { warehouse, exchange, library, catalogue } = this.parts
    const maySee = (name: string): boolean => catalogue.maySee(level, name)
    return {
      planner: new Planner(warehouse, exchange, library, maySee, signal),
      perform: (plan, work) =>
        this.queue.run(owner, signal, charge =>
          this.images.use(plan, image => this.inThread({ plan, work, image }, signal, charge)),
        ),
    }
  }

  /** The queue starts no more tasks than there are threads, so one is free. */
  private async inThread(
    task: Task,
    signal: AbortSignal,
    charge: (cpuMs: number) => void,
  ): Promise<Verdict> {
    const thread = this.freeThreads.pop() as TrialThread
    try {
      return await thread.perform(task, signal, charge)
    } finally {
      this.freeThreads.push(thread)
    }
  }
}
