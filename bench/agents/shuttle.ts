import { RootAgent } from 'are-agents/agent'

type Args = { to: string; hops: number; stateBytes: number }

/** Goes back and forth. `hops` is even, so both readings of the clock are made at home. */
export default class Shuttle extends RootAgent<Args & { ballast: string; startedAt: number }> {
  start(args: Args): void {
    this.state = { ...args, ballast: 'x'.repeat(args.stateBytes), startedAt: Date.now() }
    this.onward()
  }

  onward(): void {
    if (this.state.hops-- === 0) this.finish(Date.now() - this.state.startedAt)
    else this.go(this.here.name === this.home.name ? this.state.to : this.home.name, 'onward')
  }
}
