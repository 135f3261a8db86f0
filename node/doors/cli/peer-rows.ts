import { type Command, Option } from 'commander'
import type { PeerRow } from '../../apps/fleet/operations/groups.ts'
import { exitCodes } from './session.ts'
import { counted, note, noteColours, safe, table } from './terminal.ts'

export function groupOption(does: string): Option {
  return new Option('--group <name>', does)
}

/** For a command that takes one agent, or else a group. */
export function agentOrGroup(
  command: Command,
  agent: string | undefined,
): { agent: string } | { group: string } {
  const { group } = command.opts<{ group?: string }>()
  if (agent !== undefined && group === undefined) return { agent }
  if (agent === undefined && group !== undefined) return { group }
  return command.error('error: give either an agent or --group <name>')
}

export function firstLine(text = ''): string {
  return text.split('\n', 1)[0] ?? ''
}

/** What each peer has done of a command. */
export function showPeerRows(rows: PeerRow<string>[], group?: string): void {
  table(
    ['PEER', 'AGENT', 'STATUS', ''],
    rows.map(({ peer, agent, status, reason }) => [peer, agent, status, firstLine(reason)]),
  )
  const waiting = rows.filter(({ status }) => status === 'waiting').length
  if (waiting === 0) return
  const look = group === undefined ? 'are agents' : `are agents --group ${group}`
  const hint = `${counted(waiting, 'peer')} will catch up with no further command. \`${look}\` shows when.`
  note(noteColours.dim(hint))
}

/** A table cuts long reasons short, so a refusal is also told in full. */
export function failIfRefused(rows: PeerRow<string>[]): void {
  for (const { peer, status, reason } of rows) {
    if (status !== 'refused') continue
    note(`${noteColours.red('error:')} ${safe(`${peer}: ${reason}`)}`)
    process.exitCode = exitCodes.failed
  }
}
