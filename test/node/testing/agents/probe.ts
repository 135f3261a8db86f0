import { type Message, RootAgent } from 'are-agents/agent'

let turnsInThisModule = 0

/** Calls the method that a request names, and replies with what it returns. */
export default class Probe extends RootAgent {
  async onMessage(message: Message) {
    const [method, ...args] = message.content as [string, ...unknown[]]
    this.reply(message, { performative: 'inform', content: await this[method](...args) })
  }

  onMoveFailed({ peer }) {
    this.emit(`missed ${peer}`)
  }

  onError({ error }) {
    this.emit(`survived ${error.name}`)
  }

  tick(everyMs: number) {
    this.emit(new Date())
    this.after(everyMs, 'tick', everyMs)
  }

  spin() {
    this.after(0, 'spin')
  }

  stumble() {
    throw new RangeError('out of step')
  }

  arrive() {
    this.emit(`at ${this.here.name}`)
  }

  keep(value: unknown) {
    this.state.kept = this.seal(value)
  }

  countTurns() {
    return ++turnsInThisModule
  }

  call(service: never, method: string, ...args: unknown[]) {
    return (this.use(service)[method] as any)(...args).catch(error => error.message)
  }

  report(report: unknown) {
    this.emit([report, Date.now()])
  }

  /** The paths that lead to nothing. A class's members are looked for on an instance. */
  lacks(paths: string[][]) {
    const make = (name: string) => new globalThis[name](...(name === 'URL' ? ['http://a/'] : []))
    const owner = (name: string) => (/^[A-Z]/.test(name) ? make(name) : globalThis[name])
    return paths.filter(([name, member]) =>
      member === undefined
        ? !(name in globalThis)
        : !(member in owner(name) || member in globalThis[name]),
    )
  }
}
