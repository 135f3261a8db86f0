// Rule 1: an agent runs on at most one peer at a time, and is never lost.
import type { TurnInput } from '../../../agents/formats/turn.ts'
import { type AgentId, isFrozen, type Resident } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import { type Biography, type History, idIn } from './history.ts'

export interface Copy {
  machine: Machine
  resident: Resident
}

/** The copies that would run if every machine were restarted now. */
export function liveCopiesOf(world: World, id: AgentId): Copy[] {
  return durableCopiesOf(world, id).filter(isLive)
}

export function checkDisks(world: World, agent: Biography): void {
  const copies = durableCopiesOf(world, agent.id)
  const live = copies.filter(isLive)
  checkOneOfEach(world, agent, live, 'is live on the disks of')
  if (agent.excused || agent.ended) return
  const isNewest = ({ machine }: Copy) =>
    machine.disk.record(`state/${agent.id}`) === agent.states.get(0)
  if (copies.length === 0) world.fail(`Never lost: no disk holds ${agent.name}.`)
  else if (!(live.length > 0 ? live : copies).some(isNewest)) {
    world.fail(`Atomic turns: the stored state of ${agent.name} is not that of its last turn.`)
  }
}

/** A turn may begin before the arrival is on disk, so this looks into the running cores. */
export function checkRunning(world: World, history: History, input: TurnInput): void {
  const id = idIn(input, input.name)
  const copies = world.machines.flatMap(machine => {
    const resident = machine.isUp
      ? machine.core.residents.get(id)
      : machine.disk.record(`resident/${id}`)
    return resident ? [{ machine, resident }] : []
  })
  const live = copies.filter(isLive)
  if (live.length > 1) checkOneOfEach(world, history.of(id), live, 'can run at')
}

function checkOneOfEach(world: World, agent: Biography, live: Copy[], verb: string): void {
  // Such an agent must be down to one copy by the end.
  if (agent.forked) return
  const epochs = new Set(live.map(({ resident }) => resident.epoch))
  if (live.length <= (agent.recoveryOrdered ? epochs.size : 1)) return
  const places = live.map(({ machine }) => machine.name).join(' and ')
  world.fail(`One of each: ${agent.name} ${verb} ${places}.`)
}

function durableCopiesOf(world: World, id: AgentId): Copy[] {
  return world.machines.flatMap(machine => {
    const resident = machine.disk.record(`resident/${id}`)
    return resident ? [{ machine, resident }] : []
  })
}

function isLive({ machine, resident }: Copy): boolean {
  const awaitsRestore = machine.disk.entries.has('restoration/backup')
  return !isFrozen(resident) && !resident.ended && !awaitsRestore
}
