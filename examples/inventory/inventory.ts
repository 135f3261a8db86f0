// Tours the machines, and reports what each holds. Run it every night:
//
//   are run inventory.ts --cron '30 2 * * *' --tz Europe/Berlin --group inventory
//   are events --group inventory                           # a report for each night
//   are upgrade --group inventory inventory.ts             # after a change
import { type MoveFailure, RootAgent, type TurnFailure } from 'are-agents/agent'

interface Report {
  startedAt: Date
  machines: Record<string, { packages: number; shares: string[] }>
  /** The reason for each machine that could not be counted. */
  missed: Record<string, string>
}

interface State {
  todo: string[]
  /** The machine to count next. There is none on the way home. */
  bound?: string
  isLastRound: boolean
  report: Report
}

/** Long enough for a machine that is just then restarting. */
const secondRoundAfterMs = 15 * 60_000

export default class Inventory extends RootAgent<State> {
  start(): void {
    // A guest could read and change the report.
    const todo = this.peers({ all: true })
      .filter(peer => !peer.guest)
      .map(peer => peer.name)
    const report = { startedAt: new Date(), machines: {}, missed: {} }
    this.state = { todo, isLastRound: false, report }
    this.onward()
  }

  async count(): Promise<void> {
    const packages = await this.use('warehouse').count()
    const shares = await this.use('files').shares()
    this.state.report.machines[this.here.name] = { packages, shares }
    delete this.state.report.missed[this.here.name]
    this.onward()
  }

  onMoveFailed({ peer, reason }: MoveFailure): void {
    if (this.state.bound === undefined) this.conclude()
    else this.miss(peer, reason)
  }

  onError({ error }: TurnFailure): void {
    this.miss(this.here.name, error.message)
  }

  miss(peer: string, reason: string): void {
    this.state.report.missed[peer] = reason
    this.onward()
  }

  onward(): void {
    this.state.bound = this.state.todo.shift()
    if (this.state.bound) this.go(this.state.bound, 'count')
    // It waits at home, since it would be stuck on a machine that is switched off meanwhile.
    else this.go(this.home.name, 'conclude')
  }

  conclude(): void {
    const { report, isLastRound } = this.state
    const missed = Object.keys(report.missed)
    if (missed.length > 0 && !isLastRound) {
      this.state = { todo: missed, isLastRound: true, report }
      this.after(secondRoundAfterMs, 'onward')
      return
    }
    this.emit(report)
    this.finish(report)
  }
}
