import { existsSync, readFileSync } from 'node:fs'
import { eventually } from '../../../../end-to-end/processes.ts'

/**
 * Arguments for `sh`. It starts one child that leaves its process group, and one that drops its
 * variables and ignores SIGTERM, and writes all three ids to the file.
 */
export const family = (file: string, last = 'wait') => [
  '-c',
  `setsid sleep 60 & one=$!; trap '' TERM; env -i sleep 60 & echo $$ $one $! > "$0"; ${last}`,
  file,
]

export async function idsIn(file: string): Promise<string[]> {
  await eventually('the command to start', () => existsSync(file) && readFileSync(file).length > 0)
  return readFileSync(file, 'utf8').trim().split(' ')
}

/** A zombie has ended, though a container may have no process that collects it. */
export function isRunning(pid: string): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

export const ended = (pids: string[]) => eventually('programs to end', () => !pids.some(isRunning))
