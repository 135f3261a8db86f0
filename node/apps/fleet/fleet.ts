import type { Management } from '../app-host.ts'
import { Groups } from './groups.ts'
import { PendingOrders } from './pending-orders.ts'
import { Schedules } from './schedules.ts'

export interface Fleet {
  pendingOrders: PendingOrders
  groups: Groups
  schedules: Schedules
}

/** Call it before the kernel starts, so that no report from an agent is missed. */
export function openFleet(core: Management): Fleet {
  const pendingOrders = new PendingOrders(core)
  const groups: Groups = new Groups(core, pendingOrders, () => schedules)
  const schedules = new Schedules(core, pendingOrders, groups)
  const serveNewcomers = (): void => core.tasks.run(() => groups.serveNewcomers())

  core.hooks.woke.on(() => {
    pendingOrders.resume()
    schedules.arm()
  })
  core.hooks.linkUp.on(serveNewcomers)
  core.hooks.membersChanged.on(serveNewcomers)
  core.dock.eventFiled.on((id, value) => groups.hearEvent(id, value))
  core.dock.endFiled.on((id, outcome) => {
    for (const part of [schedules.runs, groups]) part.hearEnd(id, outcome)
    pendingOrders.drop(id)
  })
  core.nameHints.push(word => {
    if (groups.names().includes(word)) return { kind: 'group', command: `agents --group ${word}` }
    if (!schedules.names().includes(word)) return undefined
    return { kind: 'schedule', command: `schedules show ${word}` }
  })
  return { pendingOrders, groups, schedules }
}
