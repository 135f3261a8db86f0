import { z } from 'zod'
import { Rejection } from '../../../crypto/rejection.ts'
import {
  groupAgents,
  groupEvents,
  groupKill,
  groups,
  groupUpgrade,
  runAt,
} from '../../apps/fleet/operations/groups.ts'
import {
  schedule,
  schedulePause,
  scheduleRemove,
  schedules,
  scheduleTrigger,
  scheduleUpgrade,
} from '../../apps/fleet/operations/schedules.ts'
import { knowledgeOperations } from '../../apps/knowledge/operations.ts'
import { services, startServices, stopServices } from '../../apps/middle/operations.ts'
import { domains, teach, unteach } from '../../apps/mining/operations/domains.ts'
import {
  accept,
  forget,
  history,
  mine,
  mineAnswer,
  mineCancel,
  mineResult,
  reject,
} from '../../apps/mining/operations/mining.ts'
import { cancelTask, tasks } from '../../apps/mining/operations/tasks.ts'
import { addLockfile, checkLockfile, npmConfig } from '../../apps/packages/operations/npm.ts'
import { reservations, reserve, unreserve } from '../../apps/packages/operations/reservations.ts'
import { search } from '../../apps/packages/operations/search.ts'
import {
  exportPackages,
  gc,
  pin,
  pins,
  unpin,
  unwatch,
  watches,
} from '../../apps/packages/operations/upkeep.ts'
import { add, get, info, list, remove } from '../../apps/packages/operations/warehouse.ts'
import { agendaOperations } from '../../apps/workflow/operations/agenda.ts'
import { tacl } from '../../apps/workflow/operations/tacl.ts'
import { workflowOperations } from '../../apps/workflow/operations/workflow.ts'
import { AreError } from '../../errors.ts'
import type { Context, Operation, PeerParts } from './operation.ts'
import { access, config, share, shares, unshare } from './operations/config.ts'
import { bundle, consoleLink, examples, minePackage } from './operations/console.ts'
import { checkpoints, events, logs, result, trace } from './operations/dock.ts'
import { run } from './operations/launch.ts'
import { send } from './operations/mail.ts'
import {
  agents,
  findAgents,
  inspect,
  kill,
  move,
  recover,
  renew,
  resume,
  retry,
  suspend,
  where,
} from './operations/management.ts'
import { invite, leave, peers, promote, revoke } from './operations/membership.ts'
import { metricsToken } from './operations/metrics.ts'
import { news, sniff } from './operations/news.ts'
import { backup, doctor, down, status } from './operations/peer.ts'
import { audit, credits, owner } from './operations/security.ts'
import { upgrade } from './operations/upgrade.ts'
import { relayHome } from './relay.ts'

/** Each is served at `POST /v1/<name>`. */
export const operations = {
  ...{ status, doctor, down, backup, 'metrics-token': metricsToken },
  ...{ peers, invite, promote, revoke, leave },
  ...{ run, send, result, events, logs, trace, checkpoints },
  ...{ agents, where, inspect, suspend, resume, move, kill, retry, recover, renew },
  ...{ console: consoleLink, news, sniff, 'find-agents': findAgents },
  ...{ examples, bundle, 'mine-package': minePackage },
  ...{ upgrade },
  ...{ 'run-at': runAt, groups, 'group-agents': groupAgents, 'group-events': groupEvents },
  ...{ 'group-upgrade': groupUpgrade, 'group-kill': groupKill },
  ...{ schedule, schedules, 'schedule-upgrade': scheduleUpgrade, 'schedule-pause': schedulePause },
  ...{ 'schedule-trigger': scheduleTrigger, 'schedule-remove': scheduleRemove },
  ...{ audit, credits, owner },
  ...{ config, access, shares, share, unshare },
  ...{ add, list, remove, get, info },
  ...{ watches, unwatch, pin, pins, unpin, gc, export: exportPackages },
  ...{ reservations, reserve, unreserve },
  ...{ search },
  ...knowledgeOperations,
  ...{ tacl },
  ...workflowOperations,
  ...agendaOperations,
  ...{ services, 'services-start': startServices, 'services-stop': stopServices },
  ...{ mine, 'mine-result': mineResult, 'mine-answer': mineAnswer },
  ...{ 'mine-cancel': mineCancel, 'task-cancel': cancelTask },
  ...{ history, accept, reject, forget, tasks, domains, teach, unteach },
  ...{ 'add-lockfile': addLockfile, 'check-lockfile': checkLockfile, 'npm-config': npmConfig },
}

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
  const { signal = new AbortController().signal, onProgress, isBehind = () => false } = caller
  const operation = operations[name] as unknown as Operation<
    z.ZodType,
    OutputOf<Name>,
    ProgressOf<Name>
  >
  const parsed = operation.input.safeParse(input)
  if (!parsed.success)
    throw new AreError('invalid', `Wrong input for ${name}: ${z.prettifyError(parsed.error)}`)
  const { halted, core } = parts
  // An edit by hand holds for the very next command.
  parts.config.refresh()
  const over = new AbortController()
  const context: Context<ProgressOf<Name>> = {
    ...parts,
    isBehind,
    signal: AbortSignal.any([signal, over.signal]),
    progress: news => onProgress && core.tasks.whenDurable(() => onProgress(news)),
  }
  if (operation.needsNoDisk) return operation.run(parsed.data, context)

  halted.throwIfAborted()
  // A stopped core wakes no one, so whatever waits on it has to be let go here.
  const halt = new Promise<never>((_, reject) => {
    halted.addEventListener('abort', () => reject(halted.reason), { signal: over.signal })
  })
  const work = async (): Promise<OutputOf<Name>> => {
    const relayed = relayHome(name, parsed.data, context) as Promise<OutputOf<Name>> | undefined
    const output = await (relayed ?? operation.run(parsed.data, context))
    await core.store.durable()
    return output
  }
  return Promise.race([work(), halt])
    .catch(error => {
      throw error instanceof Rejection ? new AreError('invalid', error.message) : error
    })
    .finally(() => over.abort())
}
