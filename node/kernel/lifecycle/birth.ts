import { agentName, childProcessId, homeOf } from '../../../agents/formats/names.ts'
import type { Effect } from '../../../agents/formats/turn.ts'
import type { LaunchArgs } from '../../../crypto/launch.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Positions } from '../directory/positions.ts'
import { type AgentId, idOf, newTraveller, type Traveller } from '../persistence/resident.ts'
import { visitedBy } from '../persistence/visited.ts'
import { branchLog, type CustodyParts } from '../security/custody.ts'
import { type CheckpointingParts, sendCheckpoint } from './checkpointing.ts'
import { remindHome } from './resumption.ts'
import { weigh } from './weight.ts'

export interface BirthParts extends CheckpointingParts, CustodyParts {
  positions: Positions
}

/** Its first event is `start`, and its home gets a copy from before that. */
export function admitNewborn(
  parts: BirthParts,
  traveller: Traveller,
  { launch, position }: { launch: Signed; position: Position },
  start: LaunchArgs,
): void {
  if (parts.residents.isFull) {
    const message = `${parts.members.self.name} already holds ${agentLimits.residents} agents, which is the limit. End some first.`
    throw new AreError('conflict', message)
  }
  const { stationary } = parts.lifecycle.admit(traveller, launch, position)
  parts.backlog.urgent.push(idOf(traveller), { kind: 'start', ...start })
  if (!stationary) sendCheckpoint(parts, idOf(traveller), 'launch')
  weigh(parts, parts.residents.require(idOf(traveller)))
}

/** Returns the child if its parent awaits it. The home then hears of it from the parent. */
export function spawn(
  parts: BirthParts,
  parentId: AgentId,
  effect: Effect & { kind: 'spawn' },
): { name: string; position: Position } | undefined {
  const { residents, members, reporter, clock } = parts
  const parent = residents.require(parentId)
  const processId = childProcessId(parent.processId, effect.child, parent.epoch)
  const name = agentName(effect.stem, processId, homeOf(parent.name))
  if (processId.length > 180) {
    throw new AreError(
      'conflict',
      `${parent.name} is too many generations deep to spawn. Let an ancestor do it.`,
    )
  }
  // Another copy of the parent has taken this turn before, at a peer that has since gone back in time.
  if (parts.positions.get(name)?.born === parent.born) {
    if (effect.onEnd === undefined) return undefined
    parts.conversations.awaitChild(parentId, name, effect.onEnd)
    remindHome(parts, parentId)
    return undefined
  }
  const isHere = effect.at === undefined || members.named(effect.at)?.key === members.self.key
  const identity = { name, processId, born: parent.born, exportName: effect.exportName }
  const child = newTraveller(
    { ...identity, parent: parent.name, detour: isHere ? undefined : effect.at },
    clock.now(),
  )
  const position = branchLog(parts, residents.positionOf(parent), name)
  const inheritedHops = parent.inheritedHops + parent.hop
  admitNewborn(
    parts,
    {
      ...child,
      inheritedHops,
      expiry: residents.expiryOf(parent),
      visited: visitedBy(parent),
      isAwaited: effect.onEnd === undefined ? undefined : true,
    },
    { launch: residents.launches.require(parentId), position },
    { args: effect.args },
  )
  if (effect.onEnd === undefined) {
    reporter.moved(name, position)
    return undefined
  }
  parts.conversations.awaitChild(parentId, name, effect.onEnd)
  return { name, position }
}
