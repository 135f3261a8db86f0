import { appendFileSync, copyFileSync, mkdirSync, openSync, statSync, truncateSync } from 'node:fs'
import { type Home, unfitHome } from '../../home/layout.ts'
import { backgroundLimits } from '../../limits.ts'

/** Returns a descriptor that appends to the home's log. It makes the home if there is none. */
export function openLogFile(home: Home): number {
  try {
    mkdirSync(home.folder, { recursive: true, mode: 0o700 })
    return openSync(home.log, 'a', 0o600)
  } catch (error) {
    throw unfitHome(home, error)
  }
}

/** Appends to a file that is kept within its limit, along with what else this process prints there. */
export function boundedLog(
  file: string,
  limitBytes = backgroundLimits.logBytes,
): (text: string) => void {
  const append = (text: string): void => {
    try {
      appendFileSync(file, text, { mode: 0o600 })
      if (statSync(file).size < limitBytes) return
      // Not a rename: standard error has this file open too, and would follow it.
      copyFileSync(file, `${file}.1`)
      truncateSync(file)
    } catch {
      // A full disk costs lines of the log. It must not also end the peer, which reports it itself.
    }
  }
  setInterval(append, backgroundLimits.logCheckMs, '').unref()
  return append
}
