import type { Command } from 'commander'
import type { OutputOf } from '../../../doors/api/operations.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { flag, note, safe, say, table } from '../../../doors/cli/terminal.ts'
import { peersText } from './package-view.ts'

export function addReservationCommands(program: Command, session: Session): void {
  program
    .command('reserve')
    .description('let only chosen peers add a name or scope; alone, list who may')
    .argument('[name]', 'such as lodash or @acme')
    .argument('[peers...]', 'those that may add it (default: this peer)')
    .option('--nobody', 'hide it whoever added it')
    .action(async (name: string | undefined, given: string[], { nobody }: { nobody?: boolean }) => {
      if (nobody && (name === undefined || given.length > 0))
        program.error('error: --nobody takes a name and no peers')
      if (name === undefined)
        return session.print(await session.client.call('reservations', {}), showReservations)
      const listed = given.flatMap(peers => peers.split(',')).filter(Boolean)
      const peers = nobody || listed.length > 0 ? listed : undefined
      session.print(await session.client.call('reserve', { name, peers }), report => {
        say(safe(`${report.name} is reserved for ${peersText(report.peers)}.`))
        showReach(report)
      })
    })

  program
    .command('unreserve')
    .description('end a reservation of this peer')
    .argument('<name>')
    .action(async (name: string) => {
      session.print(await session.client.call('unreserve', { name }), report => {
        say(safe(`This peer no longer reserves ${report.name}.`))
        showReach(report)
      })
    })
}

function showReach({ others, later }: OutputOf<'unreserve'>): void {
  for (const { name, peers, by } of others)
    flag('note:', `${by} has reserved ${name} for ${peersText(peers)}.`)
  if (later.length > 0) note(safe(`${later.join(', ')} will learn of it when next connected.`))
}

function showReservations(reservations: OutputOf<'reservations'>): void {
  const rows = reservations.map(({ name, peers, by, inForce }) => [
    name,
    peersText(peers),
    inForce ? by : `${by} (overruled here)`,
  ])
  table(['NAME', 'RESERVED FOR', 'BY'], rows)
  if (rows.length === 0) note('Nothing is reserved. Reserve a scope with `are reserve @acme PEER`.')
}
