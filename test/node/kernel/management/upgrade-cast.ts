import { RootAgent } from '../../../../agents/sdk/index.ts'
import { hour } from '../../../../node/limits.ts'

/** Adds up its mail, and emits its state after an hour. */
export class Tally extends RootAgent<any> {
  static version = 1

  start() {
    this.state = { count: 0 }
    this.after(hour, 'report')
  }

  onMessage({ content }) {
    this.state.count += content
  }

  report() {
    this.emit({ count: this.state.count })
  }
}

export class TallyTwo extends RootAgent<any> {
  static version = 2

  static upgrade({ count, total = count, upgrades = [] }, fromVersion) {
    return { total, upgrades: [...upgrades, fromVersion] }
  }

  start() {
    this.state = { total: 0, upgrades: [] }
  }

  onMessage({ content }) {
    this.state.total += content
  }

  report() {
    this.emit({ total: this.state.total })
  }
}

/** The same class in a bundle of its own. */
export function versionOf(Agent, version: unknown, upgrade: unknown = Agent.upgrade) {
  return Object.assign(class extends Agent {}, { version, upgrade })
}
