// Asks each peer's `disks` service how full it is, and how fast it fills: are run agent.ts --wait
import { type JobReport, type MoveFailure, RootAgent } from 'are-agents/agent'
import './api.ts'

type Finding = { freeBytes: number; changeBytes: number } | { error: string }
type State = { todo: string[]; seconds: number; findings: Record<string, Finding> }

export default class DiskSurvey extends RootAgent<State> {
  start({ seconds = 1 }: { seconds?: number } = {}): void {
    // A guest could read and change what the agent has gathered.
    const members = this.peers().filter(peer => !peer.guest)
    this.state = { todo: members.map(peer => peer.name), seconds, findings: {} }
    this.onward()
  }

  async measure(): Promise<void> {
    try {
      await this.use('disks').watch('watched', 'home', this.state.seconds)
    } catch (error) {
      this.record(this.here.name, { error: (error as Error).message })
    }
  }

  async watched(report: JobReport<number>): Promise<void> {
    if ('error' in report) return this.record(this.here.name, { error: report.error })
    const { freeBytes } = await this.use('disks').free('home')
    this.record(this.here.name, { freeBytes, changeBytes: report.result })
  }

  onMoveFailed({ peer, reason }: MoveFailure): void {
    this.record(peer, { error: reason })
  }

  record(peer: string, finding: Finding): void {
    this.state.findings[peer] = finding
    this.onward()
  }

  onward(): void {
    const next = this.state.todo.shift()
    if (next) this.go(next, 'measure')
    else this.finish(this.state.findings)
  }
}
