import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { AreError, messageOf } from '../errors.ts'

/** The folder that holds all of one peer. */
export interface Home {
  folder: string
  store: string
  peerKey: string
  ownerKey: string
  /** Says why the last start refused the keys. */
  keyFault: string
  config: string
  /** Says how to reach the running peer. */
  contact: string
  /** Of a peer that has no terminal. */
  log: string
  /** Emptied at each start. */
  scratch: string
}

export function homeAt(given: string | undefined): Home {
  const folder = resolve(given || process.env.ARE_HOME || join(homedir(), '.are'))
  const at = (name: string): string => join(folder, name)
  return {
    folder,
    store: at('store'),
    peerKey: at('peer.key'),
    ownerKey: at('owner.key'),
    keyFault: at('key-fault.txt'),
    config: at('config.jsonc'),
    contact: at('api.json'),
    log: at('peer.log'),
    scratch: at('scratch'),
  }
}

/** The peer's key is made after the store. An owner's key may be put there before. */
export function hasHeldPeer(home: Home): boolean {
  return existsSync(home.peerKey)
}

export function unfitHome(home: Home, cause: unknown): AreError {
  const message = `${home.folder} cannot be a peer's home: ${messageOf(cause)}. Choose another with --home.`
  return new AreError('disk', message)
}
