// What a network at rest looks like on its disks.
import { isFrozen, nameOf } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'
import type { World } from '../world/world.ts'
import type { Biography, History } from './history.ts'
import { liveCopiesOf } from './ownership.ts'

/** Tables that hold only work in progress. */
const passingTables = ['outgoing', 'message', 'urgent', 'timer', 'question']
/** Tables that hold what a sender may still ask about. Their keys begin with that sender's. */
const receiverTables = ['incoming', 'incoming-piece']
/** Tables whose keys begin with the id of an agent that must be there. */
const belongings = ['state', 'launch', 'inbox', 'mark', 'outbox', 'route', 'set-aside']

/** `gone` is a machine that will never be back. */
export function* unrestIn(world: World, history: History, gone?: Machine): Iterable<string> {
  for (const machine of world.machines) {
    if (machine === gone) continue
    for (const leftover of leftoversAt(machine, history, gone)) yield `${machine.name} ${leftover}`
  }
  for (const agent of history.all()) {
    const live = liveCopiesOf(world, agent.id)
    if (live.length > 1) yield `${agent.name} has ${live.length} live copies`
    const known = world.machine(agent.home).disk.record(`position/${agent.name}`)
    if (live.length === 0 && (agent.excused ? isAwaited(world, agent) : !agent.ended)) {
      yield `${agent.name} runs nowhere`
    } else if (live.length === 1 && !agent.excused && known?.peer !== live[0].machine.key) {
      yield `the home of ${agent.name} does not know where it is`
    }
  }
}

/** Whether the agent's home lists it as running, and there is a copy to start it from. */
export function isAwaited(world: World, { id, name, home }: Biography): boolean {
  const { disk } = world.machine(home)
  const docked = disk.record(`docked/${name}`)
  const isListed = id === `${name}#${docked?.born}` && docked.endedAt === undefined
  const shelf = disk.record(`checkpoints/${name}`)
  const hasCheckpoint = shelf !== undefined && disk.entries.has(`bundle/${shelf.bundle}`)
  const hasCopy = world.machines.some(machine => machine.disk.entries.has(`resident/${id}`))
  return isListed && (hasCheckpoint || hasCopy)
}

function* leftoversAt({ disk, world }: Machine, history: History, gone?: Machine) {
  const tables = new Map<string, string[]>()
  for (const key of disk.entries.keys()) {
    const table = key.slice(0, key.indexOf('/'))
    if (!tables.has(table)) tables.set(table, [])
    tables.get(table)!.push(key.slice(table.length + 1))
  }
  const keysIn = (table: string) => (tables.get(table) ?? []).map(key => key.split('\0'))
  for (const id of tables.get('resident') ?? []) {
    const resident = disk.record(`resident/${id}`)
    if (isFrozen(resident)) yield `holds ${nameOf(id)} frozen`
    if (resident.suspended && !resident.ended) yield `has ${nameOf(id)} suspended`
    if (resident.goal ?? resident.detour) yield `has not sent ${nameOf(id)} on its way`
    if (resident.ended && !disk.entries.has(`route-size/${id}`)) yield `keeps ${id}, which ended`
  }
  const isLost = (name: string) =>
    history.bearersOf(name).some(agent => agent.excused && !liveCopiesOf(world, agent.id).length)
  for (const [sender, receiver] of keysIn('route')) {
    // Such mail waits for days, until it expires.
    const isHopeless = isLost(receiver) || (gone && history.bearersOf(receiver).length === 0)
    if (!isHopeless) yield `has mail from ${sender} to ${receiver}`
  }
  for (const table of passingTables) {
    for (const [owner, key] of keysIn(table)) {
      // A parent waits for as long as its child lives.
      if (!key?.startsWith('are-child-')) yield `has ${table} records of ${owner}`
    }
  }
  for (const table of receiverTables) {
    for (const [sender] of keysIn(table)) if (sender !== gone?.key) yield `has ${table} records`
  }
  for (const table of belongings) {
    for (const [id] of keysIn(table)) {
      const isOwned = id.endsWith('#0') || disk.entries.has(`resident/${id}`)
      if (!isOwned) yield `has ${table} records of ${id}, which is not there`
    }
  }
}
