import { type Message, RootAgent } from 'are-agents/agent'

type Args = { route: string[]; correspondent: string }

/** Goes round, asks its correspondent something at each stop, and ends. */
export default class Errand extends RootAgent<Args & { answers: number }> {
  start(args: Args): void {
    this.state = { ...args, answers: 0 }
    this.onward()
  }

  arrive(): void {
    this.log(`at ${this.here.name}`)
    this.ask(this.state.correspondent, 'x'.repeat(200), 'answered')
  }

  answered({ performative }: Message): void {
    if (performative === 'inform') this.state.answers++
    this.onward()
  }

  onward(): void {
    const next = this.state.route.shift()
    if (next) this.go(next, 'arrive')
    else this.finish(this.state.answers)
  }
}
