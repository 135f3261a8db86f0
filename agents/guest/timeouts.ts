// Libraries call setTimeout with no real delay to let other work go first. A turn can do that much.

/** Node makes this of a delay of 0 too. */
const longestDelayMs = 1

const waiting = new Map<number, () => void>()
let lastId = 0

function cannotSleep(what: string): Error {
  return new Error(
    `${what} does not work in an agent, because a turn cannot sleep. ` +
      `Use this.after(ms, 'method'), which also survives moves and restarts.`,
  )
}

export const timeoutGlobals = {
  setTimeout(callback: (...args: unknown[]) => void, delayMs = 0, ...args: unknown[]): number {
    if (delayMs > longestDelayMs) throw cannotSleep(`setTimeout for ${delayMs} ms`)
    waiting.set(++lastId, () => callback(...args))
    return lastId
  },
  clearTimeout(id: number): void {
    waiting.delete(id)
  },
  setInterval(): never {
    throw cannotSleep('setInterval')
  },
  clearInterval(): void {},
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
}
