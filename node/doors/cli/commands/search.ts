import type { Command } from 'commander'
import { seconds, wholeNumber } from '../parsers.ts'
import { followSearch, showResults } from '../search-view.ts'
import type { Session } from '../session.ts'

export function addSearchCommands(program: Command, session: Session): void {
  program
    .command('search')
    .description('send an agent to every peer, and rank the packages that it finds')
    .argument('<words...>')
    .option('--limit <n>', 'how many packages to show (default: 10, at most 200)', wholeNumber(1))
    .option('--timeout <seconds>', 'answer with what has been found by then (default: 30)', seconds)
    .action(
      async (given: string[], options: { limit?: number; timeout?: number }, command: Command) => {
        const words = given.join(' ')
        if (words.trim() === '') command.error('error: give some words to search for')
        const input = { words, limit: options.limit, timeoutMs: options.timeout }
        session.print(await session.client.call('search', input, followSearch()), showResults)
      },
    )
}
