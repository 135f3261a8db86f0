import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { Context } from 'mocha'

/** Other people's test data, such as the W3C's, is kept beside the repository and not in it. */
export const sharedFolder = fileURLToPath(new URL('../../shared', import.meta.url))

/** Skips the test or suite where the folder is absent. Where it is there, `.ci/run` allows no skip. */
export function needsShared(context: Context): void {
  if (existsSync(sharedFolder)) return
  console.warn(`    Skipped: there is no shared test data in ${sharedFolder}.`)
  context.skip()
}
