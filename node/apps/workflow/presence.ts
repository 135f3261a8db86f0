import type { PublicKey } from '../../../crypto/keys.ts'
import type { AppHost } from '../app-host.ts'

const releaseWithoutWorkflow = '0.1.0'

/** Known only while that peer is connected. */
export function lacksWorkflow({ network }: AppHost, key: PublicKey): boolean {
  return network.link(key)?.version === releaseWithoutWorkflow
}

/** A peer without the workflow's services counts as away, since an actor would be stuck there. */
export function isPresent(host: AppHost, key: PublicKey): boolean {
  return host.calls.canReach(key) && !lacksWorkflow(host, key)
}
