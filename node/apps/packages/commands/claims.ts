import type { Command } from 'commander'
import type { OutputOf } from '../../../doors/api/operations.ts'
import { exitCodes, type Session } from '../../../doors/cli/session.ts'
import { counted, flag, note, safe, say, table } from '../../../doors/cli/terminal.ts'

interface Options {
  public?: boolean
  undecided?: boolean
}

export function addClaimCommand(program: Command, session: Session): void {
  program
    .command('claim')
    .description("mark names as the team's or as public, or list the team's")
    .argument('[names...]')
    .option('--public', 'they are public packages, which the network mirrors')
    .option('--undecided', 'all that an earlier release left undecided at this peer')
    .action(async (names: string[], options: Options) => {
      if (names.length === 0 && !options.public && !options.undecided)
        return session.print(await session.client.call('claims', {}), showClaims)
      const report = await session.client.call('claim', { names, ...options })
      for (const { reason } of report.skipped) flag('skipped', reason)
      if (report.skipped.length > 0) process.exitCode = exitCodes.failed
      session.print(report, showDecision)
    })
}

function showDecision({ names, standing, unlisted, later }: OutputOf<'claim'>): void {
  const subject = names.length === 1 ? `${names[0]} is` : `${counted(names.length, 'name')} are`
  say(safe(`${subject} ${standing === 'team' ? "the team's" : 'public'}.`))
  for (const { name, version, peer } of unlisted)
    flag('hidden', `${name}@${version} at ${peer}. If it is the team's, add it with --team.`)
  if (later.length > 0) note(safe(`${later.join(', ')} will learn of it when next connected.`))
}

function showClaims(claims: OutputOf<'claims'>): void {
  const rows = claims.map(({ name, standing, by, versions }) => [
    name,
    standing,
    by,
    versions.join(', '),
  ])
  table(['NAME', 'STANDING', 'BY', 'VERSIONS'], rows)
  if (rows.length === 0)
    note('This peer knows of no team package. A member publishes one, or adds its folder.')
}
