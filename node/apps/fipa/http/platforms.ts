// The only places that the gateway posts to. An agent names a platform, and never an address.

import { createHash } from 'node:crypto'
import { lookup } from 'node:dns/promises'
import { isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'
import type { Level } from '../../../../agents/formats/message.ts'
import type { Retention } from '../../../kernel/base/retention.ts'
import { Table } from '../../../platform/store/table.ts'
import type { AppHost } from '../../app-host.ts'
import { fipaLimits } from '../limits.ts'
import type { FipaSettings } from '../settings.ts'

export interface Platform {
  /** What stands after the @ in its agents' names. */
  name: string
  /** Absent for a caller that gave no address. */
  url?: string
  /** The lowest level that may write to it. */
  level: Level
}

export type Listed = FipaSettings['fipa']['platforms']

/** Those that the operator has listed, and those that have written to this gateway. */
export class Platforms {
  private readonly callers: Table<{ version: 1; name: string; url?: string }>
  private readonly retention: Retention

  constructor(
    private readonly host: AppHost,
    private readonly listed: () => Listed,
  ) {
    this.callers = new Table(host.store, 'fipa-caller')
    this.retention = host.retention('fipa-caller', fipaLimits.callers, label =>
      this.callers.delete(label),
    )
  }

  get(label: string): Platform | undefined {
    const listed = this.listed()
    const entry = Object.hasOwn(listed, label) ? listed[label] : undefined
    if (entry) return { ...entry, name: entry.name ?? label }
    const caller = this.callers.get(label)
    return caller && { ...caller, level: 'guest' }
  }

  /** The listed platform of that name, if the request came from its machine. */
  async listedLabel(name: string, source: string): Promise<string | undefined> {
    for (const [label, entry] of Object.entries(this.listed())) {
      if ((entry.name ?? label).toLowerCase() !== name.toLowerCase()) continue
      if (await isAt(entry.url, source)) return label
      const reason = `${source} claims to be the platform ${label}, which is listed at ${entry.url}.`
      this.host.audit.record({ kind: 'refusal', peer: '(FIPA)', reason })
    }
    return undefined
  }

  /** A caller's label depends on where its mail goes, so that no other caller can divert that mail. */
  remember(name: string, addresses: string[], source: string): string {
    const url = wayBack(addresses, source)
    const hash = createHash('sha256').update(JSON.stringify([name, url ?? source]))
    const label = `${name.replace(/[^\w-]+/g, '-').slice(0, 24)}-${hash.digest('hex').slice(0, 16)}`
    if (!this.callers.has(label)) this.callers.put(label, { version: 1, name, url })
    this.retention.keep(label)
    return label
  }
}

/** A caller chooses the port and the path. The machine is always the one that it called from. */
export function wayBack(addresses: string[], source: string): string | undefined {
  const given = addresses.find(
    address =>
      /^http:/i.test(address) && address.length <= fipaLimits.addressChars && URL.canParse(address),
  )
  if (given === undefined) return undefined
  const { port, pathname } = new URL(given)
  const url = `http://${isIPv6(source) ? `[${source}]` : source}:${port || 80}${pathname}`
  return URL.canParse(url) ? url : undefined
}

async function isAt(url: string, source: string): Promise<boolean> {
  const hostname = new URL(url).hostname.replace(/^\[|\]$/g, '')
  const found = await lookup(hostname, { all: true }).catch(() => [])
  // A platform on this machine may call from any of its addresses.
  return found.some(({ address }) => address === source || (isHere(address) && isHere(source)))
}

function isHere(address: string): boolean {
  const own = Object.values(networkInterfaces()).flat()
  return address.startsWith('127.') || own.some(entry => entry?.address === address)
}
