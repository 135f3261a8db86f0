import { type JobReport, RootAgent, type TrialReport, type TrialRequest } from 'are-agents/agent'

interface State extends TrialReport {
  request: TrialRequest
  slices: number
}

/** Takes a request to a peer, and finishes with all its slices as one report. */
export default class Asker extends RootAgent<State> {
  start({ at, request }: { at?: string; request: TrialRequest }) {
    this.state = { request, hits: [], tried: 0, untried: [], slices: 0 }
    this.go(at ?? this.here.name, 'begin')
  }

  async begin() {
    try {
      await this.use('trial').run('hear', this.state.request)
    } catch (error) {
      this.finish({ error: (error as Error).message })
    }
  }

  async hear(report: JobReport<TrialReport>) {
    if ('error' in report) return this.finish({ error: report.error })
    const { hits, tried, untried, cursor } = report.result
    this.state.hits.push(...hits)
    this.state.untried.push(...untried)
    this.state.tried += tried
    this.state.slices++
    if (cursor === undefined) this.finish(this.state)
    else await this.use('trial').run('hear', { ...this.state.request, cursor })
  }
}
