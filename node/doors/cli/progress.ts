import { note, safe, showStatus } from './terminal.ts'

const pipePauseMs = 5000

/** Shows each step on a terminal. In a pipe, only work that lasts gets a line now and then. */
export function progressLine(): (text: string) => void {
  let shownAt = performance.now()
  return text => {
    if (process.stderr.isTTY) return showStatus(text)
    if (performance.now() - shownAt < pipePauseMs) return
    shownAt = performance.now()
    note(safe(text))
  }
}
