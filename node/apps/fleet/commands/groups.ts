// What `are agents`, `upgrade` and `kill` do with --group, and the list of groups.
import type { Command } from 'commander'
import type { InputOf } from '../../../doors/api/operations.ts'
import { failIfRefused, firstLine, showPeerRows } from '../../../doors/cli/peer-rows.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note, table } from '../../../doors/cli/terminal.ts'
import type { GroupAgent, OrderRow } from '../operations/groups.ts'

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

export async function listGroup(session: Session, group: string): Promise<void> {
  session.print(await session.client.call('group-agents', { group }), agents => {
    const rows = agents.map(row => [row.peer, row.agent, row.status, row.at, remarkOn(row)])
    table(['PEER', 'AGENT', 'STATUS', 'AT', ''], rows)
  })
}

export async function upgradeGroup(
  session: Session,
  input: InputOf<'group-upgrade'>,
): Promise<void> {
  showAnswers(session, await session.client.call('group-upgrade', input), 'has the new code')
}

export async function killGroup(session: Session, group: string): Promise<void> {
  showAnswers(session, await session.client.call('group-kill', { group }), 'is removed')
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
