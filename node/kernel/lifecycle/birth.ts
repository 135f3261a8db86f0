import { agentName, childProcessId, homeOf } from '../../../agents/formats/names.ts'
import type { Effect, Encoded } from '../../../agents/formats/turn.ts'
import type { Signed } from '../../../crypto/signed.ts'
import type { Position } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Kernel } from '../kernel.ts'
import { type AgentId, idOf, newTraveller, type Traveller } from '../persistence/resident.ts'
import { branchLog } from '../security/custody.ts'
import { sendCheckpoint } from './checkpointing.ts'
import { weigh } from './weight.ts'

/** Its first event is `start`, and its home gets a copy from before that. */
export function admitNewborn(
  core: Kernel,
  traveller: Traveller,
  { launch, position }: { launch: Signed; position: Position },
  args: Encoded,
): void {
  if (core.residents.isFull) {
    const message = `${core.members.self.name} already holds ${agentLimits.residents} agents, which is the limit. End some first.`
    throw new AreError('conflict', message)
  }
  const { stationary } = core.lifecycle.admit(traveller, launch, position)
  core.backlog.urgent.push(idOf(traveller), { kind: 'start', args })
  if (!stationary) sendCheckpoint(core, idOf(traveller), 'launch')
  weigh(core, core.residents.require(idOf(traveller)))
}

export function spawn(core: Kernel, parentId: AgentId, effect: Effect & { kind: 'spawn' }): void {
  const { residents, members, reporter, clock } = core
  const parent = residents.require(parentId)
  const processId = childProcessId(parent.processId, effect.child, parent.epoch)
  const name = agentName(effect.stem, processId, homeOf(parent.name))
  if (processId.length > 180) {
    throw new AreError(
      'conflict',
      `${parent.name} is too many generations deep to spawn. Let an ancestor do it.`,
    )
  }
  const isHere = effect.at === undefined || members.named(effect.at)?.key === members.self.key
  const identity = { name, processId, born: parent.born, exportName: effect.exportName }
  const child = newTraveller(
    { ...identity, parent: parent.name, detour: isHere ? undefined : effect.at },
    clock.now(),
  )
  const position = branchLog(core, residents.positionOf(parent), name)
  const inheritedHops = parent.inheritedHops + parent.hop
  admitNewborn(
    core,
    { ...child, inheritedHops },
    { launch: residents.launches.require(parentId), position },
    effect.args,
  )
  reporter.moved(name, position)
}
