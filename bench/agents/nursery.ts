import { type Message, RootAgent } from 'are-agents/agent'

const brood = 500
const day = 86_400_000

/** Holds a little state and a far timer, and answers when it is asked. */
export class Sleeper extends RootAgent<{ number: number }> {
  start({ number, tell }: { number: number; tell?: string }): void {
    this.state = { number }
    this.after(day, 'stir')
    if (tell) this.send(tell, { performative: 'inform', content: number })
  }

  stir(): void {}

  onMessage(message: Message): void {
    if (message.performative !== 'request') return
    this.reply(message, { performative: 'inform', content: this.state.number })
  }
}

/** Spawns sleepers, a brood at a time, and finishes with the name of the last. */
export default class Nursery extends RootAgent<{ count: number; born: number; last?: string }> {
  start({ count }: { count: number }): void {
    this.state = { count, born: 0 }
    this.onMessage()
  }

  onMessage(): void {
    const { count, born, last } = this.state
    if (born === count) {
      this.finish(last)
      return
    }
    const end = Math.min(count, born + brood)
    for (let number = born + 1; number <= end; number++) {
      const tell = number === end ? this.name : undefined
      this.state.last = this.spawn('Sleeper', { number, tell })
    }
    this.state.born = end
  }
}
