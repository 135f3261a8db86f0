import { rename } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import { hasCode } from '../errors.ts'
import { renameLimits } from '../limits.ts'

/** Windows refuses a rename for as long as a reader, or a virus scanner, has either name open. */
export async function renameWhenFree(from: string, to: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to)
    } catch (error) {
      const mayBeOpen = hasCode(error, 'EPERM') || hasCode(error, 'EBUSY')
      if (!mayBeOpen || tries === renameLimits.tries) throw error
      await setTimeout(renameLimits.pauseMs)
    }
  }
}
