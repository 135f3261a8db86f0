import { z } from 'zod'
import {
  mostResults,
  type SearchAnswer,
  type SearchNews,
  type SearchProgress,
  type SearchRequest,
} from '../../../../agents/formats/search.ts'
import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import { AreError } from '../../../errors.ts'
import { hour, second } from '../../../limits.ts'
import { warehouseLimits } from '../../../services/warehouse/limits.ts'
import { type Context, operation } from '../operation.ts'
import { within } from '../waiting.ts'

export const search = operation({
  input: z.object({
    words: z.string().trim().min(1),
    limit: z.int().min(1).default(10),
    timeoutMs: z
      .number()
      .positive()
      .default(30 * second),
  }),
  async run(input, { core, progress, signal }: Context<SearchProgress>): Promise<SearchAnswer> {
    const request: SearchRequest = {
      words: input.words.slice(0, warehouseLimits.queryChars),
      limit: Math.min(input.limit, mostResults),
      timeoutMs: Math.min(input.timeoutMs, hour),
    }
    const librarian = `DLAgent@${core.members.self.name}`
    const answer = Promise.withResolvers<SearchAnswer>()
    const letter = core.userDesk.send(
      librarian,
      { performative: 'request', content: encode(request) },
      message => {
        const news = decode(message.content) as SearchNews
        if (message.performative !== 'inform')
          answer.reject(new AreError('conflict', Object(news).reason))
        else if (news.kind !== 'done') progress(news)
        else answer.resolve({ results: news.results, visited: news.visited, missed: news.missed })
      },
    )
    const found = await within(answer.promise, request.timeoutMs + 10 * second, signal).finally(
      letter.close,
    )
    if (found) return found
    throw new AreError(
      'timeout',
      `${librarian} did not answer. \`are inspect ${librarian}\` shows why.`,
    )
  },
})
