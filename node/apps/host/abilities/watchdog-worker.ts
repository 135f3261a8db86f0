// A process, not a thread: see watchdog.ts.
import { createInterface } from 'node:readline'
import { endCommand } from '../job-programs.ts'
import type { Notice } from './watchdog.ts'

const watched = new Map<string, Notice>()

createInterface({ input: process.stdin })
  .on('line', line => {
    const notice: Notice = JSON.parse(line)
    if (notice.hasEnded) watched.delete(notice.mark)
    else watched.set(notice.mark, notice)
  })
  .on('close', () => {
    for (const { mark, group } of watched.values()) void endCommand(mark, group)
  })
