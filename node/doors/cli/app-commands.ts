// How an application adds to the command line. Nothing here, or in its commands, loads the peer.
import { Command } from 'commander'
import type { OutputOf } from '../api/operations.ts'
import type { CommandNotes } from './help.ts'
import type { Session } from './session.ts'

export interface AppCommands {
  /** Adds its commands, and its options to those that are there already. */
  add(program: Command, session: Session): void
  /** Lines for the first steps of `are --help`, which must fit a screen. */
  firstSteps?: string[]
  notes?: CommandNotes
  /** Its lines of `are status`. */
  status?(status: OutputOf<'status'>): [label: string, value: string | number][]
  /** Turns the options that it has added to `are autostart` into flags of `are up`. */
  startFlags?(autostart: Command): string[] | Promise<string[]>
}

/** The headings of `are --help` that are not one application's own. */
export const helpGroups = {
  peers: 'Peers:',
  members: 'Members:',
  settings: 'Settings:',
  agents: 'Agents:',
  machines: 'Machines:',
  managing: 'Managing:',
  messages: 'Messages:',
}

type Action = Parameters<Command['action']>[0]

/** Commander does not give a command's action back, and `divert` needs it. */
export class ExtensibleCommand extends Command {
  currentAction: Action | undefined

  override createCommand(name?: string): Command {
    return new ExtensibleCommand(name)
  }

  override action(action: Action): this {
    this.currentAction = action
    return super.action(action)
  }
}

export function commandNamed(program: Command, name: string): Command {
  const command = program.commands.find(other => other.name() === name)
  if (!command) throw new Error(`There is no command "${name}" to add to.`)
  return command
}

/** Has `action` run in place of the command's own whenever `applies` says so. */
export function divert(command: Command, applies: () => boolean, action: Action): void {
  const { currentAction } = command as ExtensibleCommand
  command.action((...args) => (applies() ? action : currentAction)?.apply(command, args))
}
