import { readFile } from 'node:fs/promises'
import type { Home } from './layout.ts'
import { writePrivateFile } from './private-file.ts'

/** Outlives a peer that was killed, so only a connection shows that one is running. */
export interface Contact {
  name: string
  pid: number
  /** Absent while the peer is starting. */
  api?: { url: string; token: string }
}

export function writeContact(home: Home, contact: Contact): Promise<void> {
  return writePrivateFile(home.contact, `${JSON.stringify(contact)}\n`)
}

export function readContact(home: Home): Promise<Contact | undefined> {
  return readFile(home.contact, 'utf8')
    .then(JSON.parse)
    .catch(() => undefined)
}
