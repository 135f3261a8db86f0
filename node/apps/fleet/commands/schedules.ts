import type { Command } from 'commander'
import { newCode } from '../../../doors/cli/commands/upgrade.ts'
import { repeated } from '../../../doors/cli/parsers.ts'
import { exitCodes, type Session } from '../../../doors/cli/session.ts'
import {
  counted,
  fields,
  note,
  noteColours,
  safe,
  say,
  table,
} from '../../../doors/cli/terminal.ts'
import type { ShownSchedule } from '../operations/schedules.ts'
import { failIfRefused, firstLine, showPeerRows } from './peer-rows.ts'

export function addScheduleCommands(program: Command, session: Session): void {
  const schedules: Command = program
    .command('schedules')
    .description('list, change and remove what `are run --cron` has scheduled')
    .action(async () => {
      const [stray] = schedules.args
      const known = schedules.commands.map(command => command.name()).join(', ')
      if (stray !== undefined)
        schedules.error(`error: unknown command '${stray}'. Use one of ${known}.`)
      session.print(await session.client.call('schedules', {}), showList)
    })
  const onSchedule = (name: string, description: string): Command =>
    schedules.command(name).description(description).argument('<schedule>')

  onSchedule('show', 'show its terms and its last runs').action(async (schedule: string) => {
    const [found] = await session.client.call('schedules', { schedule })
    if (found) session.print(found, showOne)
  })

  onSchedule('upgrade', 'give its later runs new code')
    .argument('<file>')
    .option('--resource <path>', 'replaces its resources; may be repeated', repeated)
    .action(async (schedule: string, file: string, { resource }: { resource?: string[] }) => {
      const code = await newCode(file, resource)
      session.print(await session.client.call('schedule-upgrade', { schedule, ...code }), shown =>
        say(`${schedule} has the new code. Next run: ${nextOf(shown)}.`),
      )
    })

  onSchedule('trigger', 'launch a run now').action(async (schedule: string) => {
    const round = await session.client.call('schedule-trigger', { schedule })
    session.print(round, ({ agents }) => showPeerRows(agents))
    failIfRefused(round.agents)
    for (const { peer, reason } of round.skipped) note(safe(`No run for ${peer}: ${reason}`))
    if (round.agents.length === 0) process.exitCode = exitCodes.failed
  })

  for (const paused of [true, false]) {
    const description = paused ? 'launch no runs until it is resumed' : 'go on from its next time'
    onSchedule(paused ? 'pause' : 'resume', description).action(async (schedule: string) => {
      session.print(await session.client.call('schedule-pause', { schedule, paused }), shown =>
        say(paused ? `${schedule} is paused.` : `${schedule} goes on. Next run: ${nextOf(shown)}.`),
      )
    })
  }

  onSchedule('remove', 'remove it; runs that have started go on').action(
    async (schedule: string) => {
      session.print(await session.client.call('schedule-remove', { schedule }), () =>
        say(`Removed ${schedule}.`),
      )
    },
  )
  // Last, or the subcommands would inherit it.
  schedules.allowExcessArguments()
}

export function showNewSchedule(shown: ShownSchedule & { replaced: boolean }): void {
  say(shown.schedule)
  const replaced = shown.replaced ? 'It replaces the schedule of that name. ' : ''
  note(noteColours.dim(safe(`${replaced}${shown.meaning} Next run: ${nextOf(shown)}.`)))
}

function showList(schedules: ShownSchedule[]): void {
  const rows = schedules.map(shown => {
    const [last] = shown.runs
    const lastAt = last ? localTime(last.launchedAt, shown.tz) : '-'
    return [shown.schedule, shown.cron, shown.tz, nextOf(shown), lastAt, outcomeOf(shown)]
  })
  table(['SCHEDULE', 'CRON', 'ZONE', 'NEXT RUN', 'LAST RUN', 'OUTCOME'], rows)
  if (rows.length === 0) note('There are none. `are run FILE --cron EXPRESSION` makes one.')
}

function showOne(shown: ShownSchedule): void {
  const { schedule, cron, tz, meaning, at = ['this peer'], group = '-', catchUpMs, skipped } = shown
  fields([
    ['schedule', schedule],
    ['when', `${cron} in ${tz}. ${meaning}`],
    ['next run', nextOf(shown)],
    ['at', at === 'all' ? 'every member, and no guest' : [at].flat().join(', ')],
    ['group', group],
    ['overlap', shown.overlap],
    ['catch-up', catchUpMs === undefined ? 'however late' : `within ${catchUpMs / 1000} s`],
    [
      'skipped',
      skipped ? `${skipped.count}, last at ${localTime(skipped.at, tz)}: ${skipped.reason}` : '-',
    ],
  ])
  if (shown.runs.length > 0) say('')
  table(
    ['LAUNCHED', 'PEER', 'AGENT', 'STATUS', ''],
    shown.runs.map(({ launchedAt, peer, agent, status, reason }) => {
      return [localTime(launchedAt, tz), peer, agent, status, firstLine(reason)]
    }),
  )
}

function nextOf({ paused, nextAt, tz }: ShownSchedule): string {
  if (paused) return 'paused'
  return nextAt === undefined ? 'never' : localTime(nextAt, tz)
}

/** `runs` holds the last one for each peer. */
function outcomeOf({ runs, skipped }: ShownSchedule): string {
  const statuses = [...new Set(runs.map(run => run.status))].sort()
  const counts = statuses.map(one => `${runs.filter(run => run.status === one).length} ${one}`)
  const [only] = runs.length === 1 ? runs : []
  const reason = only?.reason === undefined ? '' : `: ${firstLine(only.reason)}`
  const outcome = only ? `${only.agent} ${only.status}${reason}` : counts.join(', ')
  return [outcome, skipped && `${counted(skipped.count, 'run')} skipped`].filter(Boolean).join('; ')
}

/** Swedish dates read year-month-day. */
function localTime(time: string, timeZone: string): string {
  return new Date(time).toLocaleString('sv-SE', { timeZone })
}
