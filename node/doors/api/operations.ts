import type { z } from 'zod'
import { Rejection } from '../../../crypto/rejection.ts'
import { apps } from '../../apps/index.ts'
import { AreError } from '../../errors.ts'
import { unlessAborted, withAnySignal } from '../../platform/abort.ts'
import { checkedInput } from './input-faults.ts'
import type { Operation } from './operation.ts'
import { access, config } from './operations/config.ts'
import { bundle, consoleLink, examples } from './operations/console.ts'
import {
  beginExchange,
  dismissNotices,
  findAgent,
  findAgents,
  listExchanges,
  unreadNotices,
} from './operations/console-agents.ts'
import { checkpoints, events, logs, notices, result, trace } from './operations/dock.ts'
import { run } from './operations/launch.ts'
import { send } from './operations/mail.ts'
import {
  agents,
  inspect,
  kill,
  killFamily,
  killLost,
  move,
  recover,
  recoverLost,
  renew,
  resume,
  retry,
  suspend,
  timeline,
  trust,
  where,
} from './operations/management.ts'
import { invitation, invite, leave, peers, promote, revoke } from './operations/membership.ts'
import { metricsToken } from './operations/metrics.ts'
import { news, sniff } from './operations/news.ts'
import { backup, doctor, down, status } from './operations/peer.ts'
import { audit, credits, owner } from './operations/security.ts'
import { upgrade } from './operations/upgrade.ts'
import type { Context, PeerParts } from './peer-parts.ts'
import { relayHome } from './relay.ts'

const own = {
  ...{ status, doctor, down, backup, 'metrics-token': metricsToken },
  ...{ peers, invite, promote, revoke, leave },
  ...{ run, send, result, events, logs, notices, trace, checkpoints },
  ...{
    agents,
    where,
    inspect,
    timeline,
    suspend,
    resume,
    move,
    kill,
    retry,
    recover,
    renew,
    upgrade,
  },
  ...{ 'kill-family': killFamily, 'kill-lost': killLost, 'recover-lost': recoverLost },
  ...{ console: consoleLink, news, sniff, 'find-agents': findAgents, examples, bundle },
  ...{ 'find-agent': findAgent, 'begin-exchange': beginExchange, exchanges: listExchanges },
  ...{ 'unread-notices': unreadNotices, 'dismiss-notices': dismissNotices, invitation },
  ...{ audit, trust, credits, owner, config, access },
}

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never

/** Each is served at `POST /v1/<name>`. */
export const operations: typeof own & Intersection<(typeof apps)[number]['operations']> =
  Object.assign({}, own, ...apps.map(app => app.operations))

export type OperationName = keyof typeof operations

type Run<Name extends OperationName> = (typeof operations)[Name]['run']

export type InputOf<Name extends OperationName> = z.input<(typeof operations)[Name]['input']>
export type OutputOf<Name extends OperationName> = Awaited<ReturnType<Run<Name>>>
export type ProgressOf<Name extends OperationName> = Parameters<
  Parameters<Run<Name>>[1]['progress']
>[0]

export interface Caller<Progress> {
  signal?: AbortSignal
  onProgress?: ((news: Progress) => void) | undefined
  isBehind?: () => boolean
}

/** Checks the input, and lets neither progress nor the answer out before what it tells is on disk. */
export async function perform<Name extends OperationName>(
  parts: PeerParts,
  name: Name,
  input: InputOf<Name>,
  caller: Caller<ProgressOf<Name>> = {},
): Promise<OutputOf<Name>> {
  const { signal, onProgress, isBehind = () => false } = caller
  const operation = operations[name] as unknown as Operation<
    PeerParts,
    z.ZodType,
    OutputOf<Name>,
    ProgressOf<Name>
  >
  const checked = checkedInput(name, operation.input, input)
  const { halted, core } = parts
  // An edit by hand holds for the very next command.
  parts.config.refresh()
  const app = parts.apps.list.find(app => Object.hasOwn(app.operations, name))
  return withAnySignal([signal], async (over): Promise<OutputOf<Name>> => {
    const context: Context<ProgressOf<Name>> = {
      // The types of an application's operations were checked against its own parts.
      ...((app ? parts.apps.partsOf(app) : parts) as PeerParts),
      isBehind,
      signal: over,
      progress: news => onProgress && core.tasks.whenDurable(() => onProgress(news)),
    }
    if (operation.needsNoDisk) return operation.run(checked, context)
    // A stopped core wakes no one, so whatever waits on it has to be let go here.
    return unlessAborted(halted, async (): Promise<OutputOf<Name>> => {
      const relayed = relayHome(name, checked, context) as Promise<OutputOf<Name>> | undefined
      const output = await (relayed ?? operation.run(checked, context))
      await core.store.durable()
      return output
    }).catch(error => {
      throw error instanceof Rejection ? new AreError('invalid', error.message) : error
    })
  })
}
