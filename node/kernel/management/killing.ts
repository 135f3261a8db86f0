import pLimit from 'p-limit'
import { localNameOf } from '../../../agents/formats/names.ts'
import type { Position } from '../../../migration/position.ts'
import { AreError } from '../../errors.ts'
import { agentLimits } from '../../limits.ts'
import type { Dock } from '../dock/dock.ts'
import { type ControlParts, giveOrder } from './control.ts'
import type { Losses } from './losses.ts'

export interface KillingParts extends ControlParts {
  dock: Dock
  losses: Losses
}

export interface Tally<Done> {
  done: Done[]
  missed: { agent: string; reason: string }[]
}

/** Its home ends an agent that is lost, and with `force` any that it cannot reach. */
export async function kill(parts: KillingParts, name: string, force = false): Promise<Position> {
  const { dock, losses, positions } = parts
  if (!dock.losses.has(name)) {
    try {
      return (await giveOrder(parts, name, { kind: 'kill' })).position
    } catch (error) {
      const isOutOfReach = error instanceof AreError && error.code === 'unreachable'
      if (!isOutOfReach || !dock.get(name) || !(force || dock.losses.has(name))) throw error
    }
  }
  losses.end(name)
  return positions.get(name) as Position
}

/** At its home, kills an agent and all that descend from it, whether or not it has ended itself. */
export async function killFamily(
  parts: KillingParts,
  name: string,
  force = false,
): Promise<Tally<string>> {
  const { dock, positions } = parts
  const born = dock.get(name)?.born
  const tried = new Set<string>()
  const tally: Tally<string> = { done: [], missed: [] }
  // Parents go first, so that none replaces a child. Each may still spawn in its last turn.
  for (let depth = lineOf(name).length; ; depth++) {
    const living = []
    for await (const docked of dock.all()) {
      const isKin = docked.born === born && isOrDescendsFrom(docked.name, name)
      if (isKin && !tried.has(docked.name) && !positions.get(docked.name)?.ended)
        living.push(docked.name)
    }
    if (living.length === 0) return tally
    const generation = living.filter(agent => lineOf(agent).length <= depth)
    for (const agent of generation) tried.add(agent)
    const { done, missed } = await forEachAgent(generation, async agent => {
      await kill(parts, agent, force)
      await parts.signals.until(
        `dock:${agent}`,
        () => dock.outcomes.has(agent),
        agentLimits.controlTimeoutMs,
      )
      return agent
    })
    tally.done.push(...done)
    tally.missed.push(...missed.filter(({ agent }) => !positions.get(agent)?.ended))
  }
}

/** One that refuses does not hold up the others. */
export async function forEachAgent<Done>(
  agents: string[],
  order: (agent: string) => Promise<Done>,
): Promise<Tally<Done>> {
  const tally: Tally<Done> = { done: [], missed: [] }
  await pLimit(agentLimits.ordersAtOnce).map(agents, async agent => {
    try {
      tally.done.push(await order(agent))
    } catch (error) {
      if (!(error instanceof AreError)) throw error
      tally.missed.push({ agent, reason: error.message })
    }
  })
  return tally
}

/** A stem has no dot, so what follows the first numbers each generation: `Worker3.2.1`. */
function lineOf(agent: string): string[] {
  return localNameOf(agent).split('.').slice(1)
}

function isOrDescendsFrom(agent: string, ancestor: string): boolean {
  const line = lineOf(agent)
  return lineOf(ancestor).every((number, at) => line[at] === number)
}
