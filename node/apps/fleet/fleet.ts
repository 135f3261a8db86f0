import type { Kernel } from '../../kernel/kernel.ts'
import { Errands } from './errands.ts'
import { Groups } from './groups.ts'
import { Schedules } from './schedules.ts'

export interface Fleet {
  errands: Errands
  groups: Groups
  schedules: Schedules
}

/** Call it before the kernel starts, so that no report from an agent is missed. */
export function openFleet(core: Kernel): Fleet {
  const errands = new Errands(core)
  const groups: Groups = new Groups(core, errands, () => schedules)
  const schedules = new Schedules(core, errands, groups)
  const serveNewcomers = (): void => core.tasks.run(() => groups.serveNewcomers())

  core.hooks.woke.on(() => {
    errands.resume()
    schedules.arm()
  })
  core.hooks.linkUp.on(serveNewcomers)
  core.hooks.membersChanged.on(serveNewcomers)
  core.dock.eventFiled.on((id, value) => groups.hearEvent(id, value))
  core.dock.endFiled.on((id, outcome) => {
    for (const part of [schedules.runs, groups]) part.hearEnd(id, outcome)
    errands.drop(id)
  })
  core.nameHints.push(word => {
    if (groups.names().includes(word)) return { kind: 'group', command: `agents --group ${word}` }
    if (!schedules.names().includes(word)) return undefined
    return { kind: 'schedule', command: `schedules show ${word}` }
  })
  return { errands, groups, schedules }
}
