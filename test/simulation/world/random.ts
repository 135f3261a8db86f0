/** The only source of chance in a simulation (sfc32). */
export class Random {
  private readonly words: Uint32Array

  constructor(seed: number) {
    this.words = Uint32Array.of(0x9e3779b9, seed / 2 ** 32, seed, 1)
    for (let round = 0; round < 16; round++) this.fraction()
  }

  fraction(): number {
    const { words } = this
    const sum = (words[0] + words[1] + words[3]++) >>> 0
    words[0] = words[1] ^ (words[1] >>> 9)
    words[1] = words[2] * 9
    words[2] = ((words[2] << 21) | (words[2] >>> 11)) + sum
    return sum / 2 ** 32
  }

  chance(probability: number): boolean {
    return this.fraction() < probability
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1))
  }

  /** Each order of magnitude is as likely as the next, so that races and timeouts both come up. */
  spread(least: number, most: number): number {
    return least * (most / least) ** this.fraction()
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]
  }

  weighted<T>(choices: [weight: number, choice: T][]): T {
    let left = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0)
    for (const [weight, choice] of choices) {
      left -= weight
      if (left < 0) return choice
    }
    return choices[0][1]
  }
}
