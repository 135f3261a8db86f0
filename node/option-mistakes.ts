import './platform/polyfill.ts'
import { requirePeerName } from './core/security/enrolment.ts'
import { readApiAddress } from './doors/api/server.ts'
import { AreError } from './errors.ts'
import type { PeerOptions } from './peer-options.ts'
import { requireListenAddress } from './platform/network/host.ts'

/** Says what is wrong with the form of an option, without touching the home or a port. */
export function mistakeIn({ name, listen = [], api, fipaHttp }: PeerOptions): string | undefined {
  try {
    if (name !== undefined) requirePeerName(name)
    if (api !== undefined) readApiAddress(api)
    if (fipaHttp !== undefined) readApiAddress(fipaHttp, '--fipa-http')
    for (const address of listen) requireListenAddress(address)
    return undefined
  } catch (error) {
    if (error instanceof AreError) return error.message
    throw error
  }
}
