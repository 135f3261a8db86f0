import type { Command } from 'commander'
import { upgradeGroup } from '../../../apps/fleet/commands/groups.ts'
import type { OutputOf } from '../../api/operations.ts'
import { absolute, repeated } from '../parsers.ts'
import { agentOrGroup, groupOption } from '../peer-rows.ts'
import type { Session } from '../session.ts'
import { say } from '../terminal.ts'

export function addUpgradeCommand(program: Command, session: Session): void {
  program
    .command('upgrade')
    .description('give an agent new code; it keeps its name, mail and timers')
    .usage('[options] (<agent> | --group <name>) <file>')
    .argument('[agent]')
    .argument('[file]')
    .option('--resource <path>', 'in place of the resources that it has; may be repeated', repeated)
    .addOption(groupOption('all of its agents and schedules, in place of one agent'))
    .action(
      async (
        first: string | undefined,
        second: string | undefined,
        { resource }: { resource?: string[] },
        command: Command,
      ) => {
        const file = second ?? first ?? command.error("error: missing required argument 'file'")
        const target = agentOrGroup(command, second === undefined ? undefined : first)
        const { bundleAgent } = await import('../../bundling/bundle-agent.ts')
        session.subject = target
        const code = { ...(await bundleAgent(file)), resources: resource && absolute(resource) }
        if ('group' in target) return upgradeGroup(session, { ...target, ...code })
        const upgraded = await session.client.call('upgrade', { ...target, ...code })
        session.print(upgraded, () => say(accountOf(upgraded)))
      },
    )
}

function accountOf({ agent, version, fromVersion, outcome }: OutputOf<'upgrade'>): string {
  if (outcome === 'unchanged') return `${agent} already runs this code, version ${version}.`
  const change =
    version === fromVersion
      ? `runs the new code, still as version ${version}`
      : `went from version ${fromVersion} to ${version}`
  const state = outcome === 'migrated' ? 'passed through `static upgrade`' : 'was kept as it was'
  return `${agent} ${change}. Its state ${state}.`
}
