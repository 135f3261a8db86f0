// What `are agents`, `events`, `upgrade` and `kill` do with --group, and the list of groups.
import type { Command } from 'commander'
import { commandNamed, divert } from '../../../doors/cli/app-commands.ts'
import { showEvents } from '../../../doors/cli/commands/records.ts'
import { newCode } from '../../../doors/cli/commands/upgrade.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note, table } from '../../../doors/cli/terminal.ts'
import type { GroupAgent, OrderRow } from '../operations/groups.ts'
import { failIfRefused, firstLine, groupOption, showPeerRows } from './peer-rows.ts'

export function addGroupsCommand(program: Command, session: Session): void {
  program
    .command('groups')
    .description('list the groups made here, and the peers that each waits for')
    .action(async () => {
      session.print(await session.client.call('groups', {}), groups => {
        const rows = groups.map(({ group, agents, everywhere, schedules, waitingFor }) => [
          group,
          agents,
          everywhere ? 'get one' : '-',
          schedules.join(' ') || '-',
          waitingFor.join(' ') || '-',
        ])
        table(['GROUP', 'AGENTS', 'NEW PEERS', 'SCHEDULES', 'WAITING FOR'], rows)
        if (rows.length === 0) note('There are none. `are run FILE --group NAME` makes one.')
      })
    })
}

export function addGroupOptions(program: Command, session: Session): void {
  const withGroup = (name: string, does: string): Command =>
    commandNamed(program, name).addOption(groupOption(does))

  const agents = withGroup('agents', 'only that group, with what each peer has done')
  divert(
    agents,
    () => 'group' in agents.opts(),
    async ({ group }: { group: string }) => {
      session.print(await session.client.call('group-agents', { group }), members => {
        const rows = members.map(row => [row.peer, row.agent, row.status, row.at, remarkOn(row)])
        table(['PEER', 'AGENT', 'STATUS', 'AT', ''], rows)
      })
    },
  )

  const events = withGroup(
    'events',
    'those of all its agents, numbered in the order in which they came home',
  )
  inPlaceOfAgent(events, group =>
    showEvents(session, events.opts(), page =>
      session.client.call('group-events', { group, ...page }),
    ),
  )

  inPlaceOfAgent(
    withGroup('kill', 'end all of its agents, and remove its schedules'),
    async group =>
      showAnswers(session, await session.client.call('group-kill', { group }), 'is removed'),
  )

  const upgrade = withGroup('upgrade', 'all of its agents and schedules, in place of one agent')
  inPlaceOfAgent(
    upgrade.usage('[options] (<agent> | --group <name>) <file>'),
    async (group, file) => {
      session.subject = { group }
      const input = { group, ...(await newCode(file as string, upgrade.opts().resource)) }
      showAnswers(session, await session.client.call('group-upgrade', input), 'has the new code')
    },
  )
}

/** Lets `--group` stand for a command's first argument, its agent. `action` gets the others. */
function inPlaceOfAgent(
  command: Command,
  action: (group: string, ...others: string[]) => Promise<void>,
): void {
  // A command that can do without an agent says itself what else it takes.
  const needsAgent = command.registeredArguments[0]?.required
  const wanted = command.registeredArguments.map(argument => argument.argOptional())
  const isIncomplete = (): boolean => command.args.length < wanted.length
  divert(
    command,
    () => 'group' in command.opts() || Boolean(needsAgent && isIncomplete()),
    () => {
      const { group } = command.opts<{ group?: string }>()
      if (command.args.length < wanted.length - 1)
        command.error(`error: missing required argument '${wanted.at(-1)?.name()}'`)
      const { lost, family, force } = command.opts()
      if (lost || family || force)
        command.error('error: --group takes no other way to choose or end agents')
      if (group === undefined || !isIncomplete())
        return command.error('error: give either an agent or --group <name>')
      return action(group, ...command.args)
    },
  )
}

function showAnswers(
  session: Session,
  answers: { group: string; agents: OrderRow[]; schedules: string[] },
  fate: string,
): void {
  session.print(answers, ({ group, agents, schedules }) => {
    showPeerRows(agents, group)
    for (const schedule of schedules) note(`The schedule ${schedule} ${fate}.`)
    if (agents.length + schedules.length === 0) note(`${group} has no living agent.`)
  })
  failIfRefused(answers.agents)
}

function remarkOn({ at, unreachable, reason, pending, refusal, version }: GroupAgent): string {
  const remarks = [
    version !== undefined && `version ${version}`,
    pending && `the ${pending} waits`,
    unreachable && `${at} is not connected`,
    firstLine(reason),
    firstLine(refusal),
  ]
  return remarks.filter(Boolean).join('; ')
}
