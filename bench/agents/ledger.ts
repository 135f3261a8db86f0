import { RootAgent } from 'are-agents/agent'

type Args = { stateBytes: number; turns: number }
type Row = { id: number; name: string; total: number }

const rowBytes = 100

/** Changes one row in each turn, and finishes with the time of a turn. */
export default class Ledger extends RootAgent<{
  rows: Row[]
  turns: number
  done: number
  startedAt?: number
}> {
  start({ stateBytes, turns }: Args): void {
    const rows = Array.from({ length: stateBytes / rowBytes }, (_, id) => ({
      id,
      name: String(Math.random()).repeat(4).slice(0, 68),
      total: 0,
    }))
    this.state = { rows, turns, done: 0 }
    this.after(0, 'post')
  }

  post(): void {
    const { state } = this
    state.startedAt ??= Date.now()
    if (state.done === state.turns) this.finish((Date.now() - state.startedAt) / state.turns)
    else {
      const row = state.rows[(state.done++ * 7919) % state.rows.length] as Row
      row.total++
      this.after(0, 'post')
    }
  }
}
