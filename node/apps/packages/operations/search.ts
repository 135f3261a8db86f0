import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import {
  type SearchAnswer,
  type SearchNews,
  type SearchProgress,
  type SearchRequest,
  searchLimits,
  stagesOf,
} from '../../../../agents/apps/packages/formats/search.ts'
import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import { within } from '../../../doors/api/waiting.ts'
import { AreError } from '../../../errors.ts'
import { KiB, second, turnLimits } from '../../../limits.ts'
import type { AppHost } from '../../app-host.ts'
import { type Holding, Sharing } from '../directory/sharing.ts'
import { Tally } from '../directory/tally.ts'
import { type Context, operation } from '../parts.ts'
import { questionOf } from '../search-question.ts'
import { warehouseLimits } from '../warehouse/limits.ts'
import { unusedWordsOf } from '../warehouse/query.ts'
import { hasSay } from '../warehouse/trust.ts'

/** The rest of a child's arguments is its itinerary. */
const questionBytes = turnLimits.argsBytes / 2
/** Of all the shares in one request, of which a single agent may have to carry all. */
const sharesChars = turnLimits.argsBytes * 0.4
/** How long after its own deadline the `DLAgent` is taken to be stuck. */
const graceMs = 10 * second

export const search = operation({
  summary: 'Search every warehouse',
  input: z.object({
    words: z.string().optional(),
    examples: z.array(z.string()).optional(),
    grep: z.string().optional(),
    ignoreCase: z.boolean().optional(),
    export: z.string().optional(),
    where: z.string().optional(),
    limit: z.int().min(1).optional(),
    timeoutMs: z.number().positive().optional(),
    agents: z.int().min(1).optional(),
  }),
  async run(input, context: Context<SearchProgress>): Promise<SearchAnswer> {
    const { host, warehouse, library, progress, signal } = context
    const words = input.words?.trim().slice(0, warehouseLimits.queryChars)
    const question = questionOf({ ...input, words })
    if (Buffer.byteLength(encode(question)) > questionBytes) {
      const message = `The question is over ${questionBytes / KiB} KiB. Use smaller examples.`
      throw new AreError('invalid', message)
    }
    const { ranked, mostRanked, results, wordsTimeoutMs, longestTimeoutMs } = searchLimits
    const [usual, most, usualMs] =
      stagesOf(question).length > 0
        ? [results, results, searchLimits.timeoutMs]
        : [ranked, mostRanked, wordsTimeoutMs]
    const limit = Math.min(input.limit ?? usual, most)
    const timeoutMs = Math.min(input.timeoutMs ?? usualMs, longestTimeoutMs)
    // A fault in an example is better told once than by every peer.
    const owner = { owner: host.members.self.key, level: 'owner' } as const
    for (const example of question.examples ?? [])
      if ('source' in example) await context.sandboxes.accessFor(owner, signal).read(example)
    const tally = new Tally({ here: host.members.self.name, warehouse, library }, question, limit)
    const endsAt = performance.now() + timeoutMs
    // One name over the limit shows whether there are more.
    const request = { ...question, limit: limit + 1, timeoutMs, agents: input.agents }
    const sharing = new Sharing(sharesChars)
    const reachable = host.members
      .all()
      .filter(({ key }) => key === owner.owner || host.calls.canReach(key))
    const holdings = question.examples?.length
      ? holdingsOf(
          context,
          reachable.map(it => it.name),
        )
      : []
    await follow(host, { ...request, shares: sharing.begin(holdings) }, signal, news => {
      for (const step of tally.take(news)) progress(step)
    })
    while (sharing.isOpen) {
      const shares = sharing.repeat(holdingsOf(context, tally.searched()))
      if (!shares) break
      const leftMs = endsAt - performance.now()
      tally.endRound()
      if (leftMs <= 0) {
        for (const { peer, ...held } of sharing.untried()) {
          const work = { stage: 'trial' as const, tried: 0, untried: [held] }
          tally.take({ kind: 'found', peer, matches: [], withheld: [], work })
        }
        break
      }
      const again = { ...request, shares, peers: Object.keys(shares), timeoutMs: leftMs }
      await follow(host, again, signal, news => {
        if (news.kind !== 'visited') for (const step of tally.take(news)) progress(step)
      })
    }
    // The second round names what the first has found, which may be the team's.
    const gaps = tally.gaps(peer => hasSay(host, host.members.named(peer)?.key ?? ''))
    const leftMs = endsAt - performance.now()
    if (gaps && leftMs > 0) {
      await follow(host, { ...request, ...gaps, timeoutMs: leftMs }, signal, news => {
        if (news.kind !== 'visited' && news.kind !== 'sent') tally.take(news)
      })
    } else if (gaps) tally.take({ kind: 'timed-out' })
    return tally.answer(
      unusedWordsOf(input.words?.trim() ?? '').slice(0, warehouseLimits.queryChars),
    )
  },
})

/** A guest's word stands for no one else, and it is told nothing of what others hold. */
function holdingsOf(
  { host, warehouse, library }: Context<SearchProgress>,
  peers: string[],
): Holding[] {
  const here = host.members.self.name
  return peers.flatMap((peer): Holding[] => {
    if (peer === here)
      return warehouse
        .list()
        .filter(library.offers)
        .map(held => ({ ...held, peer }))
    return hasSay(host, host.members.named(peer)?.key ?? '') ? library.heldBy(peer) : []
  })
}

/** Puts the request to this peer's `DLAgent`, and calls it off if the caller leaves first. */
async function follow(
  { members, userDesk, tasks }: AppHost,
  request: SearchRequest & { timeoutMs: number },
  signal: AbortSignal,
  onNews: (news: Exclude<SearchNews, { kind: 'done' }>) => void,
): Promise<void> {
  const librarian = `DLAgent@${members.self.name}`
  const conversationId = randomUUID()
  const done = Promise.withResolvers<true>()
  const draft = { performative: 'request', conversationId, content: encode(request) }
  const letter = userDesk.send(librarian, draft, message => {
    const news = decode(message.content) as SearchNews
    if (message.performative !== 'inform')
      done.reject(new AreError('conflict', Object(news).reason))
    else if (news.kind === 'done') done.resolve(true)
    else onNews(news)
  })
  try {
    if (await within(done.promise, request.timeoutMs + graceMs, signal)) return
    const message = `${librarian} did not answer. \`are inspect ${librarian}\` shows why.`
    throw new AreError('timeout', message)
  } catch (error) {
    const cancel = { performative: 'cancel', conversationId }
    tasks.run(() => userDesk.send(librarian, cancel, () => {}).close())
    throw error
  } finally {
    letter.close()
  }
}
