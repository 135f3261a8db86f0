// `are --help` is one screen, `are help` lists every command, and a command's own help ends with notes.
import type { Command } from 'commander'
import { groupBy } from '../../group-by.ts'
import { commandNamed, ExtensibleCommand } from './app-commands.ts'

/** Paragraphs by command, such as `kb load`: what its description has no room for, and its JSON. */
export type CommandNotes = Record<string, string[]>

const columns = 80

export function addNotes(program: Command, notes: CommandNotes): void {
  for (const [path, paragraphs] of Object.entries(notes)) {
    const command = path.split(' ').reduce(commandNamed, program)
    const wrap = (text: string): string => command.createHelp().boxWrap(text, columns)
    command.addHelpText('after', () => `\n${paragraphs.map(wrap).join('\n')}`)
  }
}

export class Program extends ExtensibleCommand {
  constructor(private readonly firstSteps: string[]) {
    super('are')
  }

  override helpInformation(context?: Parameters<Command['helpInformation']>[0]): string {
    if (this.args[0] === 'help') return super.helpInformation(context)
    const groups = [...groupBy(this.commands, command => command.helpGroup())]
    const width = Math.max(...groups.map(([heading]) => heading.length))
    return `Usage: are [--home DIR] [--json] COMMAND

To begin:
${this.firstSteps.map(step => `  ${step}`).join('\n')}

${groups.map(([heading, commands]) => lineOf(heading.padEnd(width), commands)).join('\n')}

\`are help\` lists every command, and \`are COMMAND --help\` explains one.
`
  }
}

/** With as many names as fit. */
function lineOf(heading: string, commands: Command[]): string {
  const line = `${heading} ${commands.map(command => command.name()).join(', ')}`
  return line.length <= columns ? line : `${line.slice(0, line.lastIndexOf(' ', columns - 2))} …`
}
