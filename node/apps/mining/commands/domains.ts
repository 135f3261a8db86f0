import type { Command } from 'commander'
import type { Domain } from '../../../../agents/apps/mining/formats/domains.ts'
import type { OutputOf } from '../../../doors/api/operations.ts'
import { repeated } from '../../../doors/cli/parsers.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { note, safe, say, table } from '../../../doors/cli/terminal.ts'

const examples = `
Examples:
  are teach dedupe --means uniq --means "remove duplicates"
  are teach billing --package @acme/vat --package @acme/invoice`

export function addDomainCommands(program: Command, session: Session): void {
  program
    .command('domains')
    .description("list mining's domains, or the functions it finds for words")
    .argument('[words...]')
    .action(async (words: string[]) => {
      session.print(await session.client.call('domains', { words: words.join(' ') }), showDomains)
    })

  program
    .command('teach')
    .description('give mining a synonym for a term, or the packages of a domain')
    .argument('<term...>', 'a word or a few, as requests will have them')
    .option('--means <words>', 'other words for it; repeatable', repeated)
    .option('--package <name>', 'a package to try for it; repeatable', repeated)
    .addHelpText('after', examples)
    .action(async (words: string[], options: { means?: string[]; package?: string[] }) => {
      const input = { term: words.join(' '), synonyms: options.means, packages: options.package }
      session.print(await session.client.call('teach', input), term => showTable([], [term]))
    })

  program
    .command('unteach')
    .description('make mining forget what it knows of a term')
    .argument('<term...>')
    .action(async (words: string[]) => {
      session.print(await session.client.call('unteach', { term: words.join(' ') }), ({ term }) =>
        say(safe(`Forgot "${term}".`)),
      )
    })
}

function showDomains(known: OutputOf<'domains'>): void {
  const { domains, taught = [], missing = [], functions, synonyms = [] } = known
  if (functions) {
    table(
      ['PACKAGE', 'FUNCTIONS'],
      functions.map(provider => [provider.name, provider.functions.join(', ')]),
    )
    if (functions.length === 0) note('No function is named or described like that.')
    if (domains.length > 0) note(safe(`Domains: ${domains.map(({ name }) => name).join(', ')}`))
    if (synonyms.length > 0) note(safe(`Synonyms: ${synonyms.join(', ')}`))
    return
  }
  showTable(domains, taught)
  if (domains.length + taught.length === 0) note('No two packages share a keyword yet.')
  if (missing.length > 0) note(safe(`Asked for and not found: ${missing.join('; ')}`))
}

function showTable(derived: Domain[], taught: Domain[]): void {
  const rowOf = ({ name, synonyms, packages }: Domain, source: string): string[] => [
    name,
    source,
    [synonyms.length > 0 ? `= ${synonyms.join(', ')}` : '', packages.join(', ')]
      .filter(Boolean)
      .join('; '),
  ]
  table(
    ['TERM', 'FROM', 'SYNONYMS AND PACKAGES'],
    [
      ...taught.map(term => rowOf(term, 'you')),
      ...derived.map(domain => rowOf(domain, 'keywords')),
    ],
  )
}
