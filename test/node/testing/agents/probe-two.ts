import Probe from './probe.ts'

export default class ProbeTwo extends Probe {
  static version = 2

  static upgrade(saved: object) {
    if ('kept' in saved) throw new Error('I cannot read that')
    return { upgraded: true }
  }

  start() {
    this.finish(new Date())
  }

  onEnd() {
    this.emit(`${this.here.name} has version 2`)
  }
}
