import { addLockfile, checkLockfile, npmConfig } from './npm.ts'
import { reservations, reserve, unreserve } from './reservations.ts'
import { search } from './search.ts'
import { exportPackages, gc, pin, pins, unpin, unwatch, watches } from './upkeep.ts'
import { add, get, info, list, remove } from './warehouse.ts'

export const operations = {
  ...{ add, list, remove, get, info, search },
  ...{ watches, unwatch, pin, pins, unpin, gc, export: exportPackages },
  ...{ reservations, reserve, unreserve },
  ...{ 'add-lockfile': addLockfile, 'check-lockfile': checkLockfile, 'npm-config': npmConfig },
}
