import { type Command, InvalidArgumentError } from 'commander'
import { type MiddleRole, middleRoles } from '../../../../agents/apps/middle/formats/offers.ts'
import { homeOf } from '../../../../agents/formats/names.ts'
import type { OutputOf } from '../../../doors/api/operations.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { flag, note, safe, say, table } from '../../../doors/cli/terminal.ts'

const rolesHelp = 'matchmaker, front-agent or broker (default: all three)'

export function addServiceCommands(program: Command, session: Session): void {
  const services = program
    .command('services')
    .description('list what agents offer; start and stop middle agents')
    .argument('[capability]', 'only the offers of this')
    .action(async (capability: string | undefined) => {
      session.print(await session.client.call('services', { capability }), showOffers)
    })

  services
    .command('start')
    .description('run middle agents at this peer, from now on')
    .argument('[roles...]', rolesHelp, addRole)
    .action(async (roles: MiddleRole[]) => {
      session.print(await session.client.call('services-start', chosen(roles)), ({ agents }) => {
        for (const agent of agents) say(`${agent} is running.`)
      })
    })

  services
    .command('stop')
    .description('end middle agents of this peer')
    .argument('[roles...]', rolesHelp, addRole)
    .action(async (roles: MiddleRole[]) => {
      session.print(await session.client.call('services-stop', chosen(roles)), ({ agents }) => {
        for (const agent of agents) say(`${agent} has ended.`)
        if (agents.length === 0) note('No such middle agent was running at this peer.')
      })
    })
}

function addRole(given: string, earlier: MiddleRole[] = []): MiddleRole[] {
  const role = middleRoles.find(it => it.toLowerCase() === given.toLowerCase().replace(/[-_]/g, ''))
  if (!role) throw new InvalidArgumentError('Choose matchmaker, front-agent or broker.')
  return [...earlier, role]
}

function chosen(roles: MiddleRole[]): { roles?: MiddleRole[] } {
  return roles.length > 0 ? { roles } : {}
}

/** An offer that several middle agents list takes one row. */
function showOffers({ offers, middleAgents, missed }: OutputOf<'services'>): void {
  const rows = new Map<string, { terms: string[]; at: string[]; about: string }>()
  for (const { capability, provider = '(hidden)', description, properties, at } of offers) {
    const pairs = Object.entries(properties).map(([name, value]) => `${name}=${value}`)
    const about = [description, ...pairs].filter(Boolean).join(' ')
    const key = JSON.stringify([capability, provider, about])
    const row = rows.get(key) ?? { terms: [capability, provider], at: [], about }
    rows.set(key, { ...row, at: [...new Set([...row.at, homeOf(at)])] })
  }
  table(
    ['CAPABILITY', 'PROVIDER', 'LISTED AT', 'ABOUT'],
    [...rows.values()].map(({ terms, at, about }) => [...terms, at.join(','), about]),
  )
  for (const { peer, reason } of missed) flag('missed:', `${peer}: ${reason}`)
  if (middleAgents.length === 0)
    note('No middle agent is running. Start them on any peer with `are services start`.')
  else if (offers.length === 0)
    note(
      safe(
        `No offers at ${middleAgents.join(', ')}. One that has just started hears of each offer at its next renewal, within 10 s by default.`,
      ),
    )
}
