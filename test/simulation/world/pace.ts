import type { Pace } from '../../../node/testing/world/pace.ts'
import type { Random } from './random.ts'

const bytesPerMs = 100_000

export function steadyPace(): Pace {
  return {
    scanMs: () => 0.1,
    tickMs: () => 1,
    writeMs: () => 1,
    turnMs: () => 1,
    frameMs: sizeBytes => 1 + sizeBytes / bytesPerMs,
    dialMs: () => 10,
    noticeMs: () => 5,
  }
}

/** Each seed has its own slowest part, and now and then anything takes longer than a timeout. */
export function erraticPace(random: Random): Pace {
  const stallChance = random.pick([0, 0.002, 0.02])
  const around = (usualMs: number, stallMs: number) => () =>
    random.chance(stallChance)
      ? random.spread(50, stallMs)
      : random.spread(usualMs / 4, usualMs * 4)
  const latencyMs = around(random.spread(0.3, 30), 15_000)
  return {
    ...steadyPace(),
    writeMs: around(random.spread(0.3, 30), 4000),
    turnMs: around(random.spread(0.3, 30), 4000),
    frameMs: sizeBytes => latencyMs() + sizeBytes / bytesPerMs,
    dialMs: () => random.spread(2, 3000),
    noticeMs: () => random.spread(0.5, 8000),
  }
}
