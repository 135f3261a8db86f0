import { type Command, InvalidArgumentError } from 'commander'
import type { Question } from '../../../../agents/apps/packages/formats/search.ts'
import { repeated, seconds, wholeNumber } from '../../../doors/cli/parsers.ts'
import { exitCodes, type Session } from '../../../doors/cli/session.ts'
import { messageOf } from '../../../errors.ts'
import { type Asked, questionOf } from '../search-question.ts'
import { followSearch } from './search-progress.ts'
import { showCaveats, showResults } from './search-view.ts'

interface Options extends Omit<Asked, 'words' | 'examples'> {
  example?: string[]
  limit?: number
  timeout?: number
  agents?: number
  why?: boolean
}

const examples = `
A package must fit every part that is given:
  are search debounce
  are search --example '"kitten", "sitting" => 3'
  are search --export chunk
  are search --grep 'child_process' --where '!pkg.bin'
  are search --where 'pkg.scripts?.postinstall'`

export function addSearchCommands(program: Command, session: Session): void {
  program
    .command('search')
    .description('find functions and packages by words, behaviour or source')
    .argument('[words...]')
    .option(
      '--example <example>',
      'ARGUMENTS => RESULT that a function gives; repeatable',
      repeated,
    )
    .option('--grep <regex>', 'a JavaScript regular expression for a line of source', once)
    .option('-i, --ignore-case', 'for --grep')
    .option('--export <name>', 'a name that the package exports, such as chunk or rgb.hex', once)
    .option('--where <expression>', 'JavaScript that is true of pkg, the package.json', once)
    .option(
      '--limit <n>',
      'how many to show (default: 10 for words alone, else all)',
      wholeNumber(1),
    )
    .option(
      '--timeout <seconds>',
      'answer with what has been found by then (default: 30 for words alone, else 600)',
      seconds,
    )
    .option('--agents <n>', 'share the peers among this many agents', wholeNumber(1))
    .option('--why', 'list the packages that could not be tried, with the reasons')
    .addHelpText('after', examples)
    .action(async (words: string[], options: Options, command: Command) => {
      const { example, timeout, why = false, ...rest } = options
      const input = { ...rest, words: words.join(' '), examples: example, timeoutMs: timeout }
      const question = checked(input, command)
      const answer = await session.client.call('search', input, followSearch())
      session.print(answer, showResults)
      showCaveats(answer, question, why)
      const isAudit = question.grep !== undefined || question.where !== undefined
      if (answer.timedOut) process.exitCode = exitCodes.stillRunning
      else if (isAudit && !answer.complete) process.exitCode = exitCodes.incomplete
    })
}

/** A malformed question is wrong usage, and needs no peer to say so. */
function checked(asked: Asked, command: Command): Question {
  try {
    return questionOf(asked)
  } catch (error) {
    return command.error(`error: ${messageOf(error)}`)
  }
}

/** The last of several would win silently, though all the other parts combine. */
function once(text: string, earlier: string | undefined): string {
  if (earlier === undefined) return text
  throw new InvalidArgumentError('This option can be given only once. Join the two into one.')
}
