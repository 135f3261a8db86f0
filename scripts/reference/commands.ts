import type { Command } from 'commander'
import { program } from '../../node/doors/cli/program.ts'
import { groupBy } from '../../node/group-by.ts'

export function commandsPage(): string[] {
  return [...groupBy(program.commands, command => command.helpGroup())].flatMap(
    ([heading, commands]) => [
      `## ${heading.replace(/:$/, '')}`,
      ...commands.flatMap(command => sectionsOf(command, 'are')),
    ],
  )
}

function sectionsOf(command: Command, above: string): string[] {
  const name = `${above} ${command.name()}`
  return [
    `### ${name}`,
    `\`\`\`text\n${helpOf(command)}\n\`\`\``,
    ...command.commands.flatMap(child => sectionsOf(child, name)),
  ]
}

/** Without the options that every command has. */
function helpOf(command: Command): string {
  const [help, output] = [command.configureHelp(), command.configureOutput()]
  let text = ''
  command
    .configureHelp({
      helpWidth: 100,
      visibleOptions: ({ options }) => options.filter(option => !option.hidden),
    })
    .configureOutput({ writeOut: part => (text += part), getOutHasColors: () => false })
    .outputHelp()
  command.configureHelp(help).configureOutput(output)
  return text.trim()
}
