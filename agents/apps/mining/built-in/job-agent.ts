import { type ConversationId, type JobReport, RootAgent, signal } from 'are-agents/agent'

type Reporting = ConversationId<{ signals: { reported: JobReport<unknown> } }>

/** An agent whose conversations start jobs. Each hears of its own through the signal `reported`. */
export abstract class JobAgent extends RootAgent<{ jobs: Map<number, string> }> {
  start(): void {
    this.state = { jobs: new Map() }
  }

  /** Start the job with `reported` as its method. */
  expect(job: number, conversation: string): void {
    this.state.jobs.set(job, conversation)
  }

  reported(report: JobReport<unknown>): void {
    const conversation = this.state.jobs.get(report.id)
    this.state.jobs.delete(report.id)
    if (conversation) signal(this, conversation as Reporting, 'reported', report)
  }
}
