import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import { globSync } from 'tinyglobby'
import { program } from '../../node/doors/cli/program.ts'
import { isRemovedName } from '../removed-apps.ts'
import { Page, pages, root } from './pages.ts'

const help = program.createHelp()

const commandsBelow = (command: Command): Command[] =>
  help
    .visibleCommands(command)
    .filter(child => command.commands.includes(child))
    .flatMap(child => [child, ...commandsBelow(child)])
const commands = commandsBelow(program)

const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : 'are'
const flagsOf = (command: Command): string[] => [
  ...help.visibleOptions(command).flatMap(({ long, short }) => [long ?? [], short ?? []].flat()),
  ...(command.parent ? flagsOf(command.parent) : []),
]
const flagsIn = (text: string): string[] => text.match(/(?<=^|[\s[|])--?[a-z][\w-]*/g) ?? []

/** What follows each `are` in a page's code. */
function linesOf(page: Page): string[] {
  const typed = [
    ...page.blocks('sh', 'bash').map(block => block.text),
    ...page.blocks('console').flatMap(block => block.text.match(/(?<=^\$ )(?:.*\\\n)*.*/gm) ?? []),
    ...page.spans.filter(span => /^(npx )?are /.test(span)),
  ]
  return typed
    .map(text => text.replace(/\\\n|'[^'\n]*'|"[^"\n]*"|(?<=^|\s)#.*/g, ' '))
    .flatMap(text => text.match(/(?<=(?:^|[\s(])are ).*?(?= \| | && |[;)]|$)/gm) ?? [])
}

/** `stray` is a word that stands where a command must. */
function parse(line: string): { command: Command; flags: string[]; stray?: string } {
  let command = program
  for (const word of line.replace(/--home \S+|--json/g, '').match(/\S+/g) ?? []) {
    const child = command.commands.find(it => it.name() === word || it.aliases().includes(word))
    if (child) {
      command = child
      continue
    }
    const isStray = /^(?!help$)[a-z]/.test(word) && command.registeredArguments.length === 0
    return { command, flags: flagsIn(line), stray: isStray ? word : undefined }
  }
  return { command, flags: flagsIn(line) }
}

/** As in a table of options, which does not repeat the command. */
const loneFlagsOf = (page: Page): string[] =>
  page.spans.filter(span => /^--?[a-z]/.test(span)).flatMap(flagsIn)

function unknownIn(page: Page): string[] {
  // A page may explain the flags of another program that it runs.
  const others = [...page.spans, ...page.blocks('sh').map(block => block.text)]
    .flatMap(text => text.match(/^(?:npm|npx|node) .*/gm) ?? [])
    .flatMap(flagsIn)
  const known = [...commands.flatMap(flagsOf), ...others]
  return [
    ...linesOf(page)
      .map(parse)
      .flatMap(({ command, flags, stray }) =>
        (stray ? [stray] : flags.filter(flag => !flagsOf(command).includes(flag))).map(
          word => `${nameOf(command)} ${word}`,
        ),
      ),
    ...loneFlagsOf(page).filter(flag => flag.startsWith('--') && !known.includes(flag)),
  ]
    .filter(unknown => !isRemovedName(`command ${unknown}`))
    .map(unknown => `${page.path}: ${unknown}`)
}

describe('the commands in the docs', () => {
  it('exist, and so do their flags', () => {
    assert.deepEqual(pages.flatMap(unknownIn), [])
  })

  it("exist too where the product's messages and the examples name them", () => {
    const sources = globSync('{node,agents,examples}/**/*.{ts,tsx}', { cwd: root }).map(path => {
      const text = readFileSync(join(root, path), 'utf8').replace(/\$\{[^}]*\}/g, 'X')
      const named = text.match(/(?<=`)are [^`\\\n]*|(?<=\/\/(?:.*:)? +)are [a-z]+ .*--.*/g) ?? []
      return new Page(path, named.map(line => `\`${line}\``).join('\n\n'))
    })
    assert.deepEqual(sources.filter(source => source.spans.length > 0).flatMap(unknownIn), [])
  })

  it('would be found out if they did not', () => {
    const source = [
      '`are serch yaml`, `are owner lode`, `--colour`',
      "```sh\nare search --grep '--x' \\\n  --wait | jq --raw-output  # which are --few\n```",
      '```console\n$ are peers --all\nThey are absent.\n```',
    ].join('\n\n')
    assert.deepEqual(
      unknownIn(new Page('p', source)).map(line => line.slice('p: '.length)),
      ['are search --wait', 'are peers --all', 'are serch', 'are owner lode', '--colour'],
    )
  })
})
