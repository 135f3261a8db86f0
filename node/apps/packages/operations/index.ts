import type { z } from 'zod'
import type { Operation } from '../../../doors/api/operation.ts'
import type { PackagesParts } from '../parts.ts'
import { claim, claims } from './claims.ts'
import {
  addLockfile,
  checkLockfile,
  createNpmToken,
  npmConfig,
  npmTokens,
  revokeNpmToken,
} from './npm.ts'
import { remove } from './removal.ts'
import { reservations, reserve, unreserve } from './reservations.ts'
import { search } from './search.ts'
import { addSource, removeSource, sources } from './sources.ts'
import { exportPackages, gc, pin, pins, unpin, unwatch, watches } from './upkeep.ts'
import { add, get, info, list } from './warehouse.ts'

/** Only known holders are asked for a package, so the neighbours must hear before it returns. */
function announced<Schema extends z.ZodType, Output, Progress>(
  inner: Operation<PackagesParts, Schema, Output, Progress>,
): Operation<PackagesParts, Schema, Output, Progress> {
  return {
    ...inner,
    async run(input, context) {
      const output = await inner.run(input, context)
      await context.news.announce()
      return output
    },
  }
}

export const operations = {
  ...{ add: announced(add), remove: announced(remove), list, get, info, search, claims, claim },
  ...{ pin: announced(pin), unpin: announced(unpin), gc: announced(gc) },
  ...{ watches, unwatch, pins, export: exportPackages },
  ...{ reservations, reserve, unreserve },
  ...{ sources, 'add-source': addSource, 'remove-source': removeSource },
  ...{
    'add-lockfile': announced(addLockfile),
    'check-lockfile': checkLockfile,
    'npm-config': npmConfig,
    'npm-tokens': npmTokens,
    'create-npm-token': createNpmToken,
    'revoke-npm-token': revokeNpmToken,
  },
}
