// Libraries call setTimeout with no real delay to let other work go first. A turn can do that much.
import { context } from './journey/context.ts'

/** Node makes this of a delay of 0 too. */
const longestDelayMs = 1

const waiting = new Map<number, () => void>()
const sleeping = new Set<number>()
let lastId = 0

function cannotSleep(what: string): Error {
  return new Error(
    `${what} does not work in an agent, because a turn cannot sleep. ` +
      `Use this.after(ms, 'method'), which also survives moves and restarts.`,
  )
}

export const timeoutGlobals = {
  setTimeout(callback: (...args: unknown[]) => void, delayMs = 0, ...args: unknown[]): number {
    if (delayMs > longestDelayMs)
      return sleep(`setTimeout for ${delayMs} ms`, delayMs, () => callback(...args))
    waiting.set(++lastId, () => callback(...args))
    return lastId
  },
  clearTimeout: clear,
  setInterval(callback: (...args: unknown[]) => void, delayMs = 0, ...args: unknown[]): number {
    const id = ++lastId
    const again = (): number =>
      sleep(
        'setInterval',
        Math.max(delayMs, longestDelayMs),
        () => {
          again()
          callback(...args)
        },
        id,
      )
    return again()
  },
  clearInterval: clear,
}

/** Only a step can. */
function sleep(what: string, delayMs: number, callback: () => void, id = ++lastId): number {
  if (!context) throw cannotSleep(what)
  void context.sleep(delayMs).then(() => sleeping.delete(id) && waiting.set(id, callback))
  sleeping.add(id)
  return id
}

function clear(id: number): void {
  waiting.delete(id)
  sleeping.delete(id)
}

/** The oldest callback that has not run. */
export function takeTimeout(): (() => void) | undefined {
  for (const [id, callback] of waiting) {
    waiting.delete(id)
    return callback
  }
  return undefined
}

export function dropTimeouts(): void {
  waiting.clear()
  sleeping.clear()
}
