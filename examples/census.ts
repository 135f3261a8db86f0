// Visits every peer and counts its packages: are run census.ts --wait
import { RootAgent } from 'are-agents/agent'

type State = { todo: string[]; packages: Record<string, number> }

export default class Census extends RootAgent<State> {
  start(): void {
    this.state = { todo: this.peers().map(peer => peer.name), packages: {} }
    this.onward()
  }

  async count(): Promise<void> {
    this.state.packages[this.here.name] = await this.use('warehouse').count()
    this.onward()
  }

  onMoveFailed(): void {
    this.onward()
  }

  onward(): void {
    const next = this.state.todo.shift()
    if (next) this.go(next, 'count')
    else this.finish(this.state.packages)
  }
}
