import { hostname } from 'node:os'
import { AreError } from '../errors.ts'
import type { PeerOptions } from '../peer-options.ts'
import type { Store } from '../platform/store/store.ts'
import { Table } from '../platform/store/table.ts'

/** An address as it was asked for, and as it was bound. They differ if port 0 was asked for. */
export interface Binding<Address> {
  asked: Address
  bound: Address
}

export type Routing = Pick<PeerOptions, 'bootstrap' | 'announce' | 'neighbours'>

/** What `are up` remembers, so that a bare `are up` brings the same peer back. */
export interface Settings {
  name: string
  mdns: boolean
  listen: Binding<string[]>
  api: Binding<string>
  /** The first release stored none. */
  routing?: Routing
}

export function settingsIn(store: Store): {
  load(): Settings | undefined
  save(settings: Settings): void
} {
  const table = new Table<Settings>(store, 'settings')
  return { load: () => table.get('peer'), save: settings => table.put('peer', settings) }
}

export function chooseName(given: string | undefined, remembered: Settings | undefined): string {
  if (remembered && given !== undefined && given.toLowerCase() !== remembered.name.toLowerCase()) {
    const message = `This home belongs to the peer ${remembered.name}, and its agents are named after it. Leave out --name, or start ${given} with another --home.`
    throw new AreError('conflict', message)
  }
  const machine = hostname()
    .replace(/\..*|[^\w-]/g, '')
    .replace(/^[_-]+/, '')
    .slice(0, 63)
  return remembered?.name ?? given ?? (machine.toLowerCase() || 'peer')
}

/** Takes the port that was picked last time if it is still free, so that others find the peer there. */
export async function bindAsBefore<Address, Bound>(
  asked: Address,
  before: Binding<Address> | undefined,
  bind: (address: Address) => Promise<Bound>,
): Promise<Bound> {
  if (!before || String(before.asked) !== String(asked)) return bind(asked)
  return bind(before.bound).catch(error => {
    if (error instanceof AreError && error.code === 'conflict') return bind(asked)
    throw error
  })
}

export function chooseRouting(given: Routing, remembered: Settings | undefined): Routing {
  const { bootstrap, announce, neighbours } = remembered?.routing ?? {}
  return {
    bootstrap: given.bootstrap ?? bootstrap,
    announce: given.announce ?? announce,
    neighbours: given.neighbours ?? neighbours,
  }
}
