import { createRequire } from 'node:module'
import { hasCode } from '../../errors.ts'
import { distFile } from '../../platform/sandbox/dist-file.ts'

/**
 * Loads the peer with `require`, which reads its libraries' 900 files without a promise and a
 * thread for each. On Node 20 that takes an eighth off a start. `import()` then finds it loaded.
 */
export function preloadPeer(): void {
  try {
    createRequire(import.meta.url)(distFile('chunks/run-peer.js'))
  } catch (error) {
    // Left to `import()`: Node 22 before 22.12, and a library that awaits at its top level.
    if (!hasCode(error, 'ERR_REQUIRE_ESM') && !hasCode(error, 'ERR_REQUIRE_ASYNC_MODULE'))
      throw error
  }
}
