import type { Message } from '../formats/message.ts'
import { isMachine, type Machine, role } from '../sdk/conversations/machine.ts'
import { interpret, ownEntry } from '../sdk/conversations/ontology.ts'
import { suppliedMachines } from '../sdk/conversations/supplied.ts'
import type { Agent } from './agent-class.ts'

type Named = [name: string, machine: Machine]

/** The machines that an agent's class lists in `static conversations`. */
export class Repertoire {
  private readonly listed: Named[]

  constructor(private readonly agent: Agent) {
    const { conversations } = agent.constructor as { conversations?: object }
    this.listed = Object.entries(conversations ?? {}).filter(([, value]) => isMachine(value))
  }

  get isEmpty(): boolean {
    return this.listed.length === 0
  }

  /** The performatives that start a conversation. */
  get openers(): string[] {
    return [...new Set(this.listed.flatMap(([, machine]) => Object.keys(startsOf(machine))))]
  }

  find(name: string): Machine | undefined {
    const machine = this.listed.find(([key]) => key === name)?.[1] ?? suppliedMachines.get(name)
    return isMachine(machine) ? machine : undefined
  }

  named(name: string): Machine {
    const machine = this.find(name)
    if (machine) return machine
    throw new Error(`An open conversation runs "${name}", which ${this.list()} lacks.`)
  }

  nameOf(machine: Machine): string {
    const [name] = [...this.listed, ...suppliedMachines].find(([, one]) => one === machine) ?? []
    if (name !== undefined) return name
    throw new TypeError(
      `This machine is not in ${this.list()}, where a later turn would look for it. ` +
        'Add `static conversations = { itsName }` to the class.',
    )
  }

  /** The first that the message can start. Failing that, one that will say why it does not fit. */
  async respondentTo(message: Message): Promise<Named | undefined> {
    const { performative, protocol } = message
    const candidates = (this.suppliedFor(protocol) ?? this.listed).filter(
      ([, machine]) =>
        ownEntry(startsOf(machine), performative) &&
        (protocol === undefined || (machine.protocol ?? protocol) === protocol),
    )
    if (candidates.length < 2) return candidates[0]
    for (const candidate of candidates) {
      if ('content' in (await interpret(candidate[1].ontology, message))) return candidate
    }
    const isMeant = ([, machine]: Named): boolean => machine.ontology?.name === message.ontology
    return candidates.find(isMeant) ?? candidates[0]
  }

  /** A protocol of this API's own is answered by the API, unless the class lists a machine for it. */
  private suppliedFor(protocol: string | undefined): Named[] | undefined {
    const speaksIt = ([, machine]: Named): boolean => machine.protocol === protocol
    if (!protocol?.startsWith('are-') || this.listed.some(speaksIt)) return undefined
    const machines = ([...suppliedMachines] as Named[]).filter(speaksIt)
    return machines.some(([, machine]) => machine[role] === 'respondent') ? machines : undefined
  }

  private list(): string {
    return `${this.agent.constructor.name}.conversations`
  }
}

function startsOf(machine: Machine): Record<string, unknown> {
  return machine[role] === 'respondent' ? machine.start : {}
}
