import { once } from 'node:events'
import { type Command, InvalidArgumentError } from 'commander'
import type {
  AnswerBundle,
  KnowledgeQuery,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import type { Client } from '../../../doors/cli/client.ts'
import { repeated, wholeNumber } from '../../../doors/cli/parsers.ts'
import { progressLine } from '../../../doors/cli/progress.ts'
import type { Session } from '../../../doors/cli/session.ts'
import { clearStatus, counted, note, say } from '../../../doors/cli/terminal.ts'
import { AreError } from '../../../errors.ts'
import { showAnswers } from './answer-view.ts'

interface Options extends Pick<KnowledgeQuery, 'optional' | 'mustBind' | 'mayBind'> {
  kb?: string[]
  at?: string
  prefix?: Record<string, string>
  premise?: string[]
  limit?: number
}

const bundleSize = 5000

export function addQueryCommand(program: Command, session: Session): void {
  program
    .command('query')
    .description("ask a peer's knowledge bases")
    .argument('<patterns>', "Turtle with variables, as in '?who a ex:Person ; ex:name ?name'")
    .option('--kb <kb>', "a base, several, or '?kb' for each on its own (default: all)", names)
    .option('--at <peer>', 'the peer to ask (default: this one)')
    .option('--prefix <name=iri>', 'besides those of the loaded files', prefix)
    .option('--premise <turtle>', 'triples to take as true for this query', repeated)
    .option('--optional <patterns>', 'patterns that add to an answer where they hold', repeated)
    .option('--must-bind <variables>', 'show these, and only answers that name them all', names)
    .option('--may-bind <variables>', 'show these where an answer has a name for them', names)
    .option('--limit <n>', 'the most answers', wholeNumber(1))
    .action(async (pattern: string, options: Options) => {
      await showAll(session, bundlesOf(session.client, pattern, options))
    })
}

/** A pipe gets each bundle as it comes, and the next is not asked for until it has taken that. */
async function showAll(session: Session, bundles: AsyncIterable<AnswerBundle>): Promise<void> {
  const isStreamed = !session.isJson && !process.stdout.isTTY
  const show = progressLine()
  const answers: AnswerBundle['answers'] = []
  let first: AnswerBundle | undefined
  let count = 0
  for await (const bundle of bundles) {
    first ??= bundle
    count += bundle.answers.length
    if (isStreamed) showAnswers(first, bundle.answers)
    else answers.push(...bundle.answers)
    if (bundle.continuation === 'end') {
      clearStatus()
      session.subject = { answers }
      if (!session.isJson) showAnswers(first, answers)
      throw new AreError('conflict', `The answers are incomplete. ${bundle.reason}`)
    }
    if (bundle.continuation !== 'none') show(`${counted(count, 'answer')} so far`)
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain')
  }
  session.print({ answers }, () => {
    if (!first?.variables.length) say(count > 0 ? 'yes' : 'no')
    else if (count === 0) note('No answers.')
    else showAnswers(first, answers)
  })
}

async function* bundlesOf(
  client: Client,
  pattern: string,
  options: Options,
): AsyncGenerator<AnswerBundle> {
  const { at, kb, prefix, premise, optional, mustBind, mayBind } = options
  let request: object = {
    ...{ pattern, optional, mustBind, mayBind },
    kb: kb?.length === 1 ? kb[0] : kb,
    prefixes: prefix,
    premises: premise?.map(withLastDot).join('\n'),
  }
  // Once none are wanted, the size 0 gives the handle back.
  for (let wanted = options.limit ?? Infinity; ; ) {
    const bundle = await client.call('query', {
      at,
      ...request,
      bundleSize: Math.min(wanted, bundleSize),
    })
    if (wanted <= 0) return
    yield bundle
    if (typeof bundle.continuation === 'string') return
    wanted -= bundle.answers.length
    request = bundle.continuation
  }
}

function withLastDot(turtle: string, index: number, all: string[]): string {
  return index === all.length - 1 || /\.\s*$/.test(turtle) ? turtle : `${turtle} .`
}

function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(/[\s,]+/).filter(Boolean)
  if (given.length === 0) throw new InvalidArgumentError('Give a name, or several with commas.')
  return [...earlier, ...given]
}

function prefix(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, iri] = /^\s*([^\s:=]*)(?::?\s*=|:(?=\s|<))\s*<?([^\s<>]+)>?\s*$/.exec(text) ?? []
  if (name !== undefined && iri) return { ...earlier, [name]: iri }
  throw new InvalidArgumentError('Write it as in ex=http://example.org/')
}
