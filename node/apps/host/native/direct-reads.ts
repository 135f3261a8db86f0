import { AreError, messageOf } from '../../../errors.ts'
import { bulkReads } from '../files/bulk-reads.ts'
import type { Filters } from '../files/filter-thread.ts'
import { candidatesAmong } from '../files/glob.ts'
import { SharedFolders } from '../files/shared-folders.ts'
import { splitLines } from '../files/split-lines.ts'
import type { HostSettings } from '../settings.ts'
import type { Permit, Start } from './messages.ts'

/** A slow filter holds up only its own step here, so it needs no thread. */
const filters: Filters = {
  split: async block => filtered(() => splitLines(block)),
  match: async names => filtered(() => candidatesAmong(names)),
}

function filtered<T>(work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new AreError('invalid', `The filter failed. ${messageOf(error)}.`)
  }
}

/** For a native step's process. `warn` writes to the peer's log. */
export function directReads(
  { input, secrets }: Start,
  warn: (text: string) => void,
): (permit: Permit) => Promise<unknown> {
  const shares: HostSettings['shares'] = Object.create(null)
  const folders = new SharedFolders({
    ...{ here: input.here, secrets, shares: () => shares, code: () => [] },
    grants: { use: () => Promise.reject(new Error('Only the peer changes shares.')) },
    log: { warn: (about: unknown) => warn(messageOf(Object(about).err)) },
  })
  const reads = bulkReads(folders, filters)
  return async ({ method, args, caller, folder }) => {
    shares[String(args[0])] = { folder, level: caller.level }
    const value = await reads[method](args as never, caller)
    // A Buffer's `slice` and `toString` are not those that the step would have in the sandbox.
    return value instanceof Uint8Array
      ? new Uint8Array(value.buffer, value.byteOffset, value.length)
      : value
  }
}
