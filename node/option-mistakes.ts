import './platform/polyfill.ts'
import { readApiAddress } from './doors/api/server.ts'
import { AreError } from './errors.ts'
import { requirePeerName } from './network/membership/enrolment.ts'
import { requireNeighbours } from './network/routing/neighbourhood.ts'
import { requireAnnouncedAddress } from './network/transport/addresses.ts'
import { readBootstraps } from './network/transport/bootstrap.ts'
import { requireListenAddress } from './network/transport/listening.ts'
import type { PeerOptions } from './peer-options.ts'

/** Says what is wrong with the form of an option, without touching the home or a port. */
export function mistakeIn(options: PeerOptions): string | undefined {
  const { name, listen = [], api, fipaHttp, bootstrap = [], announce = [], neighbours } = options
  try {
    if (name !== undefined) requirePeerName(name)
    if (api !== undefined) readApiAddress(api)
    if (fipaHttp !== undefined) readApiAddress(fipaHttp, '--fipa-http')
    for (const address of listen) requireListenAddress(address)
    for (const address of announce) requireAnnouncedAddress(address)
    readBootstraps(bootstrap)
    if (neighbours !== undefined) requireNeighbours(neighbours)
    return undefined
  } catch (error) {
    if (error instanceof AreError) return error.message
    throw error
  }
}
