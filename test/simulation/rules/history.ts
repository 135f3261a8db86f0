import { agentName, childProcessId, homeOf } from '../../../agents/formats/names.ts'
import type { Effect, TurnEvent, TurnInput } from '../../../agents/formats/turn.ts'
import { type AgentId, idOf, nameOf } from '../../../node/kernel/persistence/resident.ts'
import type { Machine } from '../world/machine.ts'

/** A turn whose batch is on disk. */
export interface Committed {
  agent: Biography
  machine: Machine
  input: TurnInput
  state: string
  effects: Effect[]
  /** The event that it dealt with for the first time. For `onError`, the one whose turn failed. */
  fresh?: TurnEvent
}

/** What is known of one agent from the outside. */
export class Biography {
  readonly name: string
  readonly home: string
  /** The newest committed state of each epoch. */
  readonly states = new Map<number, string>()
  readonly pastStates = new Set<string | undefined>([undefined])
  readonly emitted: string[] = []
  ended = false
  result: string | undefined
  /** A lost disk or a recovery has touched it, so only the weaker rules hold for it. */
  excused = false
  /** A peer that went back in time may have run an old copy, so one epoch may have two pasts. */
  forked = false
  /** Its owner has asked for a second copy. */
  recoveryOrdered = false

  constructor(readonly id: AgentId) {
    this.name = nameOf(id)
    this.home = homeOf(this.name)
  }

  fork(): void {
    this.forked = true
    this.excused = true
  }
}

/** Every agent that has ever been on a disk. */
export class History {
  private readonly agents = new Map<AgentId, Biography>()

  /** A home that has gone back in time. What it launches before it finds out may clash with the past. */
  forkedHome: string | undefined

  of(id: AgentId): Biography {
    if (!this.agents.has(id)) {
      const agent = new Biography(id)
      if (agent.home === this.forkedHome) agent.fork()
      this.agents.set(id, agent)
    }
    return this.agents.get(id)!
  }

  all(): Biography[] {
    return [...this.agents.values()]
  }

  /** More than one if the name was chosen, and used again. */
  bearersOf(name: string): Biography[] {
    return this.all().filter(agent => agent.name === name)
  }
}

export function idIn({ processId }: TurnInput, name: string): AgentId {
  return idOf({ name, born: Number.parseInt(processId, 10) })
}

export function childOf(input: TurnInput, { stem, child }: Effect & { kind: 'spawn' }): AgentId {
  const { name, processId, epoch } = input
  return idIn(input, agentName(stem, childProcessId(processId, child, epoch), homeOf(name)))
}
