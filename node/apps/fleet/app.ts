import { defineApp } from '../app.ts'
import { openFleet } from './fleet.ts'
import { each, exec, facts } from './operations/across.ts'
import {
  groupAgents,
  groupEvents,
  groupKill,
  groups,
  groupUpgrade,
  runAt,
} from './operations/groups.ts'
import {
  schedule,
  schedulePause,
  scheduleRemove,
  schedules,
  scheduleTrigger,
  scheduleUpgrade,
} from './operations/schedules.ts'

export const fleet = defineApp({
  name: 'fleet',
  operations: {
    ...{ facts, each, exec },
    ...{ 'run-at': runAt, groups, 'group-agents': groupAgents, 'group-events': groupEvents },
    ...{ 'group-upgrade': groupUpgrade, 'group-kill': groupKill },
    ...{
      schedule,
      schedules,
      'schedule-upgrade': scheduleUpgrade,
      'schedule-pause': schedulePause,
    },
    ...{ 'schedule-trigger': scheduleTrigger, 'schedule-remove': scheduleRemove },
  },
  open: ({ management, sealing }) => ({
    parts: { core: management, fleet: openFleet(management), sealing },
  }),
})
