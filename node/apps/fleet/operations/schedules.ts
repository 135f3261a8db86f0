import { z } from 'zod'
import { isoTime, lifetimeSchema } from '../../../doors/api/input.ts'
import { launchInput, orderOf } from '../../../doors/api/operations/launch.ts'
import { newCodeInput } from '../../../doors/api/operations/upgrade.ts'
import type { Management } from '../../app-host.ts'
import { inWords } from '../cron.ts'
import type { Fleet } from '../fleet.ts'
import { operation } from '../parts.ts'
import { untilPlaced } from '../placements.ts'
import { type Overlap, overlapRules } from '../runs.ts'
import { guestsLeftOut, type Targets } from '../targets.ts'
import { checkedCodeOf, type PeerRow, peerRowOf, targetsSchema, withEnd } from './groups.ts'

export interface ShownRun extends PeerRow {
  launchedAt: string
  endedAt?: string
}

export interface ShownSchedule {
  schedule: string
  cron: string
  tz: string
  meaning: string
  at?: Targets
  /** The present guests that `all` leaves out. */
  guestsLeftOut?: string[]
  group?: string
  overlap: Overlap
  catchUpMs?: number
  paused: boolean
  /** Absent while it is paused, and once the expression has no time left. */
  nextAt?: string
  /** The runs that were not launched since the last time when all were. */
  skipped?: { count: number; at: string; reason: string }
  /** The newest first. */
  runs: ShownRun[]
}

const oneSchedule = z.object({ schedule: z.string() })

function shown(
  core: Management,
  fleet: Fleet,
  name: string,
  runs: 'latest' | 'all' = 'latest',
): ShownSchedule {
  const schedule = fleet.schedules.get(name)
  const { cron, tz, at, group, overlap, catchUpMs, isPaused, nextAt, skipped } = schedule
  const all = fleet.schedules.runsOf(name)
  const chosen = runs === 'all' ? all : [...new Map(all.map(run => [run.peer, run])).values()]
  return {
    ...{ schedule: name, cron, tz, meaning: inWords(schedule), at, group, overlap, catchUpMs },
    guestsLeftOut: guestsLeftOut(core, at),
    paused: isPaused,
    nextAt: isPaused || nextAt === undefined ? undefined : isoTime(nextAt),
    skipped: skipped && { ...skipped, at: isoTime(skipped.at) },
    runs: chosen
      .sort((one, other) => other.born - one.born)
      .map(run => ({
        ...peerRowOf(core, run),
        launchedAt: isoTime(run.launchedAt),
        endedAt: run.endedAt === undefined ? undefined : isoTime(run.endedAt),
      })),
  }
}

export const schedule = operation({
  summary: 'Launch an agent at the times of a cron expression',
  input: launchInput.extend({
    cron: z.string(),
    tz: z.string().optional().describe("The default is the zone of the peer's machine."),
    at: targetsSchema.optional(),
    group: z.string().optional(),
    overlap: z.enum(overlapRules).optional(),
    catchUpMs: lifetimeSchema.optional(),
  }),
  async run({ cron, tz, at, group, overlap, catchUpMs, ...input }, { core, fleet }) {
    const order = await orderOf(core, input)
    const zone = tz ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'
    const before = fleet.schedules.names()
    const name = fleet.schedules.set(order, { cron, tz: zone, at, group, overlap, catchUpMs })
    return { ...shown(core, fleet, name), replaced: before.includes(name) }
  },
})

export const schedules = operation({
  summary: 'List the schedules, with their last runs',
  input: z.object({
    schedule: z.string().optional().describe('Only this one, with all its remembered runs.'),
  }),
  run: ({ schedule }, { core, fleet }) =>
    schedule === undefined
      ? fleet.schedules.names().map(name => shown(core, fleet, name))
      : [shown(core, fleet, schedule, 'all')],
})

export const scheduleUpgrade = operation({
  summary: "Give a schedule's later runs new code",
  input: oneSchedule.extend(newCodeInput.shape),
  async run({ schedule, ...input }, { core, fleet }) {
    const code = await checkedCodeOf(core, input)
    core.store.atomically(() => fleet.schedules.replaceCode(schedule, code))
    return shown(core, fleet, schedule)
  },
})

export const schedulePause = operation({
  summary: 'Pause or resume a schedule',
  input: oneSchedule.extend({ paused: z.boolean() }),
  run({ schedule, paused }, { core, fleet }) {
    fleet.schedules.setPaused(schedule, paused)
    return shown(core, fleet, schedule)
  },
})

export const scheduleTrigger = operation({
  summary: 'Launch a run of a schedule now',
  input: oneSchedule,
  async run({ schedule }, { core, fleet }) {
    const { launched, skipped } = fleet.schedules.trigger(schedule)
    await untilPlaced(core, launched)
    return { schedule, agents: launched.map(run => peerRowOf(core, withEnd(core, run))), skipped }
  },
})

export const scheduleRemove = operation({
  summary: 'Remove a schedule',
  input: oneSchedule,
  run({ schedule }, { fleet }) {
    fleet.schedules.remove(schedule)
    return { schedule }
  },
})
