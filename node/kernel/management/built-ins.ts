import { localNameOf } from '../../../agents/formats/names.ts'
import type { BundleContent } from '../../../crypto/bundle.ts'
import { AreError } from '../../errors.ts'
import { idOf, type Resident } from '../persistence/resident.ts'
import type { LaunchParts } from './launch.ts'
import { launchBuiltIn } from './launch.ts'

export type BuiltInsParts = LaunchParts

export interface BuiltInAgent {
  /** Its name before the @, which is also what the bundle exports it as. */
  name: string
  /** With the peer, when something first looks for it, or when the peer's owner starts it. */
  begins: 'with-peer' | 'when-sought' | 'on-command'
  load(): BundleContent
}

/** The peer's built-in agents. One that has not begun costs nothing, and its code is not read. */
export class BuiltIns {
  private readonly agents = new Map<string, BuiltInAgent>()

  constructor(private readonly parts: BuiltInsParts) {}

  /** Call it before the network connects, or early mail would find no such agent. */
  add(agent: BuiltInAgent): void {
    this.agents.set(agent.name, agent)
  }

  /** Begins those that come with the peer, and gives this release's code to all that have begun. */
  open(): void {
    for (const agent of this.agents.values()) {
      const isDue = this.bearerOf(agent.name)?.stationary ?? agent.begins === 'with-peer'
      if (isDue) launchBuiltIn(this.parts, agent.name, agent.load())
    }
  }

  /** Mail and orders ask an agent's home for it, before they give it up as unknown. */
  sought(name: string): void {
    const agent = this.agents.get(localNameOf(name))
    if (agent?.begins === 'when-sought' && name === this.fullName(agent.name)) this.begin(agent)
  }

  /** Returns the agent's full name. Starting it again changes nothing. */
  start(localName: string): string {
    const agent = this.agents.get(localName)
    const name = this.fullName(localName)
    if (!agent) throw new AreError('not-found', `${localName} is not built into this peer.`)
    if (this.isTaken(localName) && !this.isRunning(localName)) {
      const message = `An agent of yours is named ${name}. End it with \`are kill ${name}\` first.`
      throw new AreError('conflict', message)
    }
    this.begin(agent)
    return name
  }

  isRunning(localName: string): boolean {
    return this.bearerOf(localName)?.stationary ?? false
  }

  /** Whether an agent of this home that was born then is built in, or descends from one that is. */
  includes(born: number): boolean {
    return [...this.agents.keys()].some(name => {
      const bearer = this.bearerOf(name)
      return bearer?.stationary && bearer.born === born
    })
  }

  /** Whether the peer's owner may end this built-in agent. */
  isOptional(name: string): boolean {
    return this.agents.get(localNameOf(name))?.begins === 'on-command'
  }

  private begin({ name, load }: BuiltInAgent): void {
    if (!this.isTaken(name))
      this.parts.store.atomically(() => launchBuiltIn(this.parts, name, load()))
  }

  /** A user's own agent may bear the name, here or away, and keeps it until it ends. */
  private isTaken(localName: string): boolean {
    const docked = this.parts.dock.get(this.fullName(localName))
    return docked !== undefined && docked.endedAt === undefined
  }

  private bearerOf(localName: string): Resident | undefined {
    const docked = this.parts.dock.get(this.fullName(localName))
    const resident = docked && this.parts.residents.get(idOf(docked))
    return resident?.ended ? undefined : resident
  }

  private fullName(localName: string): string {
    return `${localName}@${this.parts.members.self.name}`
  }
}
