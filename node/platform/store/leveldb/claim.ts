import { closeSync, fstatSync, openSync, readdirSync } from 'node:fs'

/**
 * Keeps a second opener in this process away from LevelDB's lock. That is `fcntl`'s, which does not
 * hold within a process, and is dropped when any descriptor of its file is closed.
 *
 * The claim is an open descriptor of the folder, which every thread can see, whatever path led to
 * it. The result gives it up, and is undefined if there is one already.
 */
export function claimInProcess(folder: string): (() => void) | undefined {
  // There LevelDB's lock is a handle that is not shared.
  if (process.platform === 'win32') return () => {}
  const own = openSync(folder, 'r')
  const identity = identityOf(own)
  const others = readdirSync('/dev/fd').map(Number)
  if (!others.some(fd => fd !== own && identityOf(fd) === identity)) return () => closeSync(own)
  closeSync(own)
  return undefined
}

function identityOf(fd: number): string | undefined {
  try {
    const { dev, ino } = fstatSync(fd, { bigint: true })
    return `${dev} ${ino}`
  } catch {
    // It was closed after the listing.
    return undefined
  }
}
