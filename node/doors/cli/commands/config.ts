import { type Command, InvalidArgumentError } from 'commander'
import JSON5 from 'json5'
import type { Level } from '../../../../agents/formats/message.ts'
import type { OutputOf } from '../../api/operations.ts'
import type { Session } from '../session.ts'
import { fields, note, noteColours, safe, say, showValue, table, warn } from '../terminal.ts'

type Unset = { unset?: boolean }

export function addConfigCommands(program: Command, session: Session): void {
  program
    .command('access')
    .description("show who may do what here, or set a member's level")
    .argument('[peer]')
    .argument('[level]', 'guest, member or owner', parseLevel)
    .option('--unset', "go back to the level of the peer's invitation")
    .action(async (peer?: string, level?: Level, { unset }: Unset = {}) => {
      if (unset && (!peer || level)) program.error('error: --unset takes a peer and no level')
      const access = await session.client.call('access', { peer, level, unset })
      session.print(access, () => showAccess(access, peer === undefined))
      for (const warning of access.warnings) warn(warning)
    })

  program
    .command('config')
    .description('show or change the settings in config.jsonc')
    .argument('[key]', 'such as credits.guest.capacity')
    .argument('[value]', 'JSON, or plain text')
    .option('--unset', 'go back to the default')
    .action(async (key?: string, text?: string, { unset }: Unset = {}) => {
      if (unset && (!key || text !== undefined)) {
        program.error('error: --unset takes a key and no value')
      }
      const value = text === undefined ? undefined : jsonOrText(text)
      const answer = await session.client.call('config', { key, value, unset })
      session.print(answer, () => showSettings(answer, unset || text !== undefined))
      for (const warning of answer.warnings) warn(warning)
    })
}

export const whoHas: Record<Level, string> = {
  guest: 'members and guests',
  member: 'members',
  owner: "this peer's owner",
}

export function parseLevel(text: string): Level {
  const level = text.toLowerCase()
  if (Object.hasOwn(whoHas, level)) return level as Level
  throw new InvalidArgumentError('The levels are guest, member and owner.')
}

function jsonOrText(text: string): unknown {
  try {
    // JSON would carry Infinity and NaN to the peer as null.
    return JSON5.parse(text, (_, value) =>
      typeof value === 'number' && !Number.isFinite(value) ? String(value) : value,
    )
  } catch {
    return text
  }
}

function showAccess(access: OutputOf<'access'>, isWhole: boolean): void {
  const members = access.members.map(({ peer, level, why }) => [peer, level, why])
  table(['PEER', 'LEVEL', 'BECAUSE OF'], members)
  if (access.grants.length > 0) {
    say('')
    showGrants(access.grants)
  }
  if (!isWhole) return
  say('')
  fields([
    ['may arrive', whoHas[access.arrive]],
    ["may control others' agents", whoHas[access.control]],
  ])
  say('')
  // Methods with the same terms share a row.
  const rows = new Map<string, string[]>()
  for (const { service, method, level, price } of access.services) {
    const terms = [service, level, price].join('\t')
    rows.set(terms, [...(rows.get(terms) ?? []), method])
  }
  table(
    ['SERVICE', 'LEVEL', 'PRICE', 'METHODS'],
    [...rows].map(([terms, methods]) => [...terms.split('\t'), methods.join(', ')]),
  )
}

export function showGrants(grants: OutputOf<'access'>['grants']): void {
  table(
    ['GRANT', 'TO THE OWNER OF', 'FOR'],
    grants.map(({ ability, owner, peers, scope }) => [
      ability,
      peers.join(', ') || `no member (${owner})`,
      scope ?? "all that this peer's user can do",
    ]),
  )
}

function showSettings({ file, key, value }: OutputOf<'config'>, isChanged: boolean): void {
  if (value === null) say(safe(`${key} is no longer set.`))
  else if (typeof value === 'object') table(['SETTING', 'VALUE'], flattened(value, key))
  else showValue(isChanged ? `${key} is now ${value === '' ? 'empty' : value}.` : value)
  if (key === undefined) note(noteColours.dim(`They are explained in ${safe(file)}.`))
}

function flattened(value: unknown, key: string | undefined): string[][] {
  if (typeof value !== 'object' || value === null) return [[key ?? '', String(value)]]
  if (Array.isArray(value)) return [[key ?? '', JSON.stringify(value)]]
  const rows = Object.entries(value).flatMap(([name, inner]) =>
    flattened(inner, key === undefined ? name : `${key}.${name}`),
  )
  return rows.length > 0 ? rows : [[key ?? '', '{}']]
}
