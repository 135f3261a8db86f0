import type { SealingKeys } from '../../../crypto/sealing.ts'
import type { OpenApps } from '../../apps/open-apps.ts'
import type { ConfigFile } from '../../home/config-file.ts'
import type { Home } from '../../home/layout.ts'
import type { Kernel } from '../../kernel/kernel.ts'
import type { Mesh } from '../../network/mesh.ts'
import type { Exchanges } from '../console/exchanges.ts'
import type { Sessions } from '../console/sessions.ts'
import { type Invocation, operationOn } from './operation.ts'

/** What the peer's own operations work on. */
export interface PeerParts {
  core: Kernel
  mesh: Mesh
  home: Home
  config: ConfigFile
  apps: OpenApps
  sealing: SealingKeys
  sessions: Sessions
  exchanges: Exchanges
  startedAt: number
  apiUrl(): string
  /** Aborts, with the reason for users, when the peer stops or its disk fails. */
  halted: AbortSignal
  /** Resolves once the home is free for another start. The API closes just after. */
  stop(): Promise<void>
}

export type Context<Progress> = PeerParts & Invocation<Progress>

export const operation = operationOn<PeerParts>()
