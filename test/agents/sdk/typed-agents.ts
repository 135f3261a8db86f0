// Compiled, never run: root-agent.test.ts expects no error here but the marked ones.
import { type Message, type MoveFailure, RootAgent } from 'are-agents/agent'

type State = { todo: string[]; packages: Record<string, number> }

export default class Census extends RootAgent<State> {
  start() {
    this.state = { todo: this.peers().map(peer => peer.name), packages: {} }
    this.onward()
  }

  async count() {
    this.state.packages[this.here.name] = await this.use('warehouse').count()
    this.onward()
  }

  onMoveFailed() {
    this.onward()
  }

  onward() {
    const next = this.state.todo.shift()
    if (next) this.go(next, 'count')
    else this.finish(this.state.packages)
  }
}

declare module 'are-agents/agent' {
  interface Services {
    sensor: { celsius(room: string): number }
  }
}

export class Thermometer extends RootAgent<{ readings: number[] }> {
  state = { readings: [0] }

  async start({ room }: { room: string }) {
    this.state.readings.push(await this.use('sensor').celsius(room))
    this.after(1000, 'start', { room })
    this.ask(['A1@a', 'B2@b'], 'how warm?', 'answered')
  }

  answered(reply: Message<number>) {
    this.state.readings.push(reply.content)
  }

  override onMoveFailed({ reason }: MoveFailure) {
    this.log(reason)
  }
}

export class Mistaken extends RootAgent<State> {
  declare state: State

  start() {
    // @ts-expect-error no such method
    this.go('b', 'cuont')
    // @ts-expect-error an arrival brings no argument
    this.go('b', 'takesText')
    // @ts-expect-error not a method
    this.after(1, 'state')
    // @ts-expect-error an answer is a message
    this.ask('A1@a', 1, 'takesText')
    // @ts-expect-error no such service
    this.use('printer')
    // @ts-expect-error not in the state
    this.state.missing = 1
  }

  takesText(_text: string) {}

  // @ts-expect-error a hook keeps its argument's type
  onMessage(_message: number) {}
}

export class Bare extends RootAgent {}
