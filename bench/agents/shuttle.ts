import { RootAgent } from 'are-agents/agent'

type Args = { to: string; hops: number; stateBytes: number; startAt?: number }

/** Random, so that the store cannot compress it. */
function ballastOf(bytes: number): string {
  const word = (): string =>
    Math.floor(36 ** 8 * (1 + Math.random()))
      .toString(36)
      .slice(1, 9)
  return Array.from({ length: bytes / 8 }, word).join('')
}

/** Goes back and forth. `hops` is even, so both readings of the clock are made at home. */
export default class Shuttle extends RootAgent<Args & { ballast: string; startedAt?: number }> {
  start(args: Args): void {
    this.state = { ...args, ballast: ballastOf(args.stateBytes) }
    this.after(Math.max(0, (args.startAt ?? 0) - Date.now()), 'onward')
  }

  onward(): void {
    const { state } = this
    state.startedAt ??= Date.now()
    if (state.hops-- === 0) this.finish({ startedAt: state.startedAt, endedAt: Date.now() })
    else this.go(this.here.name === this.home.name ? state.to : this.home.name, 'onward')
  }
}
