import { RootAgent } from 'are-agents/agent'

const longestRestMs = 1500

/**
 * Wanders at random, and mails the other roamers numbered letters as it arrives and as it leaves.
 * Cues say how many it may have sent so far, which spreads the traffic over the whole run.
 */
export default class Roamer extends RootAgent<any> {
  start({ others, seed }) {
    this.state = { others, seed, allowed: 0, sent: {}, heard: 0, arrivals: 0, failedMoves: 0 }
    this.rest()
  }

  leave() {
    this.write()
    const { stopping } = this.state
    if (stopping && this.lettersDue() === 0) {
      this.state.stopped = true
      return
    }
    const elsewhere = this.peers({ all: true }).filter(peer => peer.name !== this.here.name)
    this.go(elsewhere[this.roll(elsewhere.length)].name, 'arrive', { timeoutMs: 2000 })
  }

  arrive() {
    this.emit({ kind: 'arrival', number: ++this.state.arrivals })
    this.write()
    this.rest()
  }

  onMoveFailed() {
    this.state.failedMoves++
    this.rest()
  }

  onMessage({ performative, sender, content }) {
    if (performative === 'inform') {
      this.state.heard++
      this.emit({ kind: 'letter', sender, ...content, readAt: Date.now() })
    } else if (performative === 'failure') this.emit({ kind: 'failure', reason: content.reason })
    else {
      this.state.allowed = Math.max(this.state.allowed, content.allowed[this.name] ?? 0)
      this.state.stopping ||= content.isLast
      if (performative === 'request') this.send(this.state.others, { performative: 'cue', content })
    }
  }

  /** Sends half of what is due, so that the rest leaves from the next peer. */
  private write() {
    const { others, sent } = this.state
    // A run of letters to one receiver is what can come out of order.
    const to = others[this.roll(others.length)]
    for (let count = Math.ceil(this.lettersDue() / 2); count > 0; count--) {
      sent[to] = (sent[to] ?? 0) + 1
      this.send(to, { performative: 'inform', content: { number: sent[to], sentAt: Date.now() } })
    }
  }

  private lettersDue() {
    const counts: number[] = Object.values(this.state.sent)
    return this.state.allowed - counts.reduce((sum, count) => sum + count, 0)
  }

  private rest() {
    this.after(this.roll(longestRestMs), 'leave')
  }

  private roll(sides: number) {
    this.state.seed = (Math.imul(this.state.seed, 1664525) + 1013904223) >>> 0
    return Math.floor((this.state.seed / 2 ** 32) * sides)
  }
}
