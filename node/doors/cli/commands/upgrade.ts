import type { Command } from 'commander'
import type { InputOf, OutputOf } from '../../api/operations.ts'
import { absolute, repeated } from '../parsers.ts'
import type { Session } from '../session.ts'
import { say } from '../terminal.ts'

export function addUpgradeCommand(program: Command, session: Session): void {
  program
    .command('upgrade')
    .description('give an agent new code; it keeps its name, mail and timers')
    .argument('<agent>')
    .argument('<file>')
    .option('--resource <path>', 'in place of the resources that it has; may be repeated', repeated)
    .action(async (agent: string, file: string, { resource }: { resource?: string[] }) => {
      session.subject = { agent }
      const upgraded = await session.client.call('upgrade', {
        agent,
        ...(await newCode(file, resource)),
      })
      session.print(upgraded, () => say(accountOf(upgraded)))
    })
}

export async function newCode(
  file: string,
  resources: string[] | undefined,
): Promise<Omit<InputOf<'upgrade'>, 'agent'>> {
  const { bundleAgent } = await import('../../bundling/bundle-agent.ts')
  return { ...(await bundleAgent(file)), resources: resources && absolute(resources) }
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
