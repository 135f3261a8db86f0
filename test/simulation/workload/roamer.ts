import { every, fail, type Message, RootAgent } from '../../../agents/sdk/index.ts'
import { chunkBytes } from '../../../crypto/bundle.ts'
import type { Random } from '../world/random.ts'

/** What all roamers of one run share. */
export interface Script {
  random: Random
  /** How many more things they may do of their own accord. */
  budget: number
  /** The chance of moving on at once after an arrival. */
  restlessness: number
  /** Set if a machine will sleep for this long. */
  longTimerMs?: number
  /** A number that is never given twice, not even to a turn that is run again after a crash. */
  unique(): number
  someone(): string
  fail(message: string): void
}

interface State {
  version: number
  stamp: number
  ballast?: string
  timer?: number
  pulse?: number
}

/** An agent that does a little of everything, as the seed tells it to. */
export function roamerFor(script: Script) {
  const { random } = script
  const patience = () => Math.ceil(random.spread(20, 30_000))
  const receivers = () => Array.from({ length: random.pick([1, 1, 1, 3]) }, script.someone)
  const draft = () => {
    const content = script.unique()
    const expiresInMs = random.chance(0.2) ? patience() : undefined
    return { performative: 'inform', content, conversationId: String(content), expiresInMs }
  }

  return class Roamer extends RootAgent<State> {
    static version = 0

    static upgrade(saved: State, fromVersion: number): State {
      if (saved.version !== fromVersion)
        script.fail(`Upgrades: a state of version ${saved.version} was taken for ${fromVersion}.`)
      if (random.chance(0.1)) throw new Error('A stumble')
      // biome-ignore lint/complexity/noThisInStatic: each version is a subclass.
      return { ...saved, version: this.version, stamp: script.unique() }
    }

    start({ isHeavy, isBrief }: { isHeavy?: boolean; isBrief?: boolean }) {
      this.state.version = (this.constructor as typeof Roamer).version
      if (isHeavy) this.state.ballast = 'x'.repeat(1.1 * chunkBytes)
      if (isBrief) this.after(Math.ceil(random.spread(1, 10_000)), 'retire', script.unique())
      if (script.longTimerMs && script.budget > 0)
        this.after(script.longTimerMs, 'ring', script.unique())
      this.beat()
    }

    /** The chain of timers that keeps it busy. */
    beat() {
      this.act()
      if (script.budget <= 0) return
      this.after(Math.ceil(random.spread(1, 3000)), 'beat', script.unique())
    }

    ring() {
      this.stumble()
    }

    arrive() {
      if (random.chance(script.restlessness) && script.budget-- > 0) this.travel()
      this.state.stamp = script.unique()
    }

    onMessage(message: Message) {
      if (message.performative === 'probe')
        this.reply(message, { ...draft(), expiresInMs: undefined })
      if (message.performative === 'request' && random.chance(0.8)) this.reply(message, draft())
      this.stumble()
    }

    pulse() {
      if (script.budget <= 0) this.cancel(this.state.pulse!)
      this.stumble()
    }

    childEnded() {
      this.stumble()
    }

    answered() {
      this.stumble()
    }

    onMoveFailed() {
      this.act()
    }

    onError() {
      this.state.stamp = script.unique()
    }

    onEnd() {
      this.send(script.someone(), draft())
    }

    stumble() {
      if (random.chance(0.3)) this.act()
      this.state.stamp = script.unique()
      if (script.budget > 0 && random.chance(0.05)) throw new Error('A stumble')
    }

    act() {
      const { version } = this.constructor as typeof Roamer
      if (this.state.version !== version)
        script.fail(`Upgrades: version ${version} ran on a state of ${this.state.version}.`)
      this.state.stamp = script.unique()
      if (script.budget-- <= 0) return
      if (random.chance(0.5)) this.write()
      if (random.chance(0.2)) this.emit(script.unique())
      random.weighted([
        [40, () => this.travel()],
        [10, () => this.ask(receivers(), script.unique(), 'answered', { timeoutMs: patience() })],
        [10, () => this.setTimer()],
        [4, () => this.cancel(this.state.timer ?? 0)],
        [3, () => this.setPulse()],
        [6, () => this.beget()],
        [3, () => this.checkpoint()],
        [3, () => this.log('A line')],
        [2, () => this.finish(script.unique())],
        [1, () => fail(this, 'A last stumble')],
        [10, () => {}],
      ])()
    }

    write() {
      const to = receivers()
      for (let left = random.pick([1, 1, 2, 3]); left > 0; left--) this.send(to, draft())
    }

    setTimer() {
      this.state.timer = this.after(script.longTimerMs ?? patience(), 'ring', script.unique())
    }

    setPulse() {
      this.state.pulse = every(this, random.between(500, 5000), 'pulse')
    }

    beget() {
      const at = random.chance(0.6) ? this.somewhere() : undefined
      const onEnd = random.chance(0.7) ? 'childEnded' : undefined
      this.spawn('default', { isBrief: random.chance(0.5) }, { at, onEnd })
    }

    /** Most runs are too short for a child to end by chance. */
    retire() {
      this.finish(script.unique())
    }

    travel() {
      this.go(this.somewhere(), 'arrive', random.chance(0.5) ? { timeoutMs: patience() } : {})
    }

    somewhere() {
      return random.pick(this.peers({ all: true })).name
    }
  }
}
