import type { PublicKey } from '../../../crypto/keys.ts'
import type { Kernel } from '../../kernel/kernel.ts'

const releaseWithoutWorkflow = '0.1.0'

/** Known only while that peer is connected. */
export function lacksWorkflow({ network }: Kernel, key: PublicKey): boolean {
  return network.link(key)?.version === releaseWithoutWorkflow
}

/** A peer without the workflow's services counts as away, since an actor would be stuck there. */
export function isPresent(core: Kernel, key: PublicKey): boolean {
  return core.calls.canReach(key) && !lacksWorkflow(core, key)
}
