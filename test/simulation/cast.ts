// The agents that many scenes need.
import { type Message, RootAgent } from '../../agents/sdk/index.ts'

/** Visits the peers that it is given, and finishes with what happened at each. */
export class Tourist extends RootAgent<{ todo: string[]; diary: string[]; luggage?: string }> {
  start({ route }: { route: string[] }) {
    this.state = { todo: route, diary: [] }
    this.onward()
  }

  arrive() {
    this.state.diary.push(this.here.name)
    this.onward()
  }

  onMoveFailed({ reason }: { reason: string }) {
    this.state.diary.push(reason)
    this.onward()
  }

  onward() {
    const next = this.state.todo.shift()
    if (next) this.go(next, 'arrive')
    else this.finish(this.state.diary)
  }
}

/** Keeps and emits the content of each message. */
export class Listener extends RootAgent<{ heard: unknown[] }> {
  start() {
    this.state = { heard: [] }
  }

  onMessage({ content }: Message) {
    this.state.heard.push(content)
    this.emit(content)
  }
}

/** A listener that never stays. */
export class Sprinter extends Listener {
  start() {
    super.start()
    this.onward()
  }

  onward() {
    const names = this.peers().map(peer => peer.name)
    this.go(names[(names.indexOf(this.here.name) + 1) % names.length], 'onward')
  }
}

/** Sends the letters that it is launched with, and emits each failure. */
export class Writer extends RootAgent {
  start(letters: { to: string | string[]; content: unknown; expiresInMs?: number }[]) {
    for (const { to, ...draft } of letters) this.send(to, { performative: 'inform', ...draft })
  }

  onMessage({ content }: Message) {
    this.emit(content)
  }
}

export const numbers = (count: number) => Array.from({ length: count }, (_, at) => at + 1)
