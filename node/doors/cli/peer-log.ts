import { pino } from 'pino'
import type { Log } from '../../platform/log.ts'
import { note, noteColours, safe } from './terminal.ts'

const paint: Record<string, (text: string) => string> = {
  warn: noteColours.yellow,
  error: noteColours.red,
}

/** JSON lines in a file or on standard error, or the same fields as a short line on a terminal. */
export function peerLog(level: string, toFile?: (line: string) => void): Log {
  const options = {
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  }
  if (toFile) return pino(options, { write: line => toFile(safe(line)) })
  return pino(options, { write: process.stderr.isTTY ? forPeople : forPrograms })
}

/** JSON leaves some control codes as they are, and a log file is read on a terminal in the end. */
function forPrograms(line: string): void {
  process.stderr.write(safe(line))
}

function forPeople(line: string): void {
  const { level, time, msg, err, ...fields } = JSON.parse(line)
  const details = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`)
  const clock = new Date(time).toTimeString().slice(0, 8)
  const message = (paint[level] ?? String)(safe(msg))
  note([noteColours.dim(clock), message, noteColours.dim(safe(details.join(' ')))].join(' '))
  if (err) note(safe(err.stack ?? String(err)))
}
