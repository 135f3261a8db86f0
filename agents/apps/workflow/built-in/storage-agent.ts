import type { JobReport, TurnFailure } from 'are-agents/agent'
import type { WantedFile } from './services.ts'
import { isPaused, keepSetbacks, newWatch, pause, WatchingAgent } from './watching.ts'

interface State {
  fetching?: WantedFile
  /** Who was in reach at the last look. */
  present: string
}

/** Brings every version of every deliverable here, one file at a time, from whoever has it. */
export class StorageAgent extends WatchingAgent<State> {
  start(): Promise<void> {
    this.state = { vigil: newWatch(), present: '' }
    return this.review()
  }

  async seeToDuties(): Promise<void> {
    const { state } = this
    if (state.fetching) return
    const workflow = this.use('workflow')
    const wanted = await workflow.wanted()
    const [present = ''] = state.vigil.mark.split(' ')
    // Someone who has just come may have what the others lacked.
    if (present !== state.present) state.vigil.setbacks.clear()
    state.present = present
    keepSetbacks(
      this,
      wanted.map(file => file.hash),
    )
    state.fetching = wanted.find(file => !isPaused(this, file.hash))
    if (state.fetching) await workflow.fetch('fetched', state.fetching)
    else await workflow.takeStock()
  }

  fetched(report: JobReport<void>): Promise<void> {
    const { fetching, vigil } = this.state
    this.state.fetching = undefined
    if ('error' in report && fetching) {
      if (!vigil.setbacks.has(fetching.hash)) this.log(report.error)
      pause(this, fetching.hash)
    }
    return this.review()
  }

  override onError(failure: TurnFailure): void {
    const { event } = failure
    if (event.kind === 'job' && event.method === 'fetched') this.state.fetching = undefined
    super.onError(failure)
  }
}
