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
import { infoOf } from '../../../services/warehouse/service.ts'
import { unpackVerified } from '../../../services/warehouse/unpack.ts'
import type { AddProgress } from '../../../services/warehouse/warehouse.ts'
import { absolutePath, type Context, nothing, operation } from '../operation.ts'
import { within } from '../waiting.ts'

export const add = operation({
  input: z.object({ paths: z.array(absolutePath).min(1) }),
  run: ({ paths }, { warehouse, progress, signal }: Context<AddProgress>) =>
    warehouse.add(paths, { onProgress: progress, signal }),
})

export const list = operation({
  input: nothing,
  run: (_, { warehouse }) =>
    warehouse.list().map(component => ({ ...infoOf(component), sizeBytes: component.sizeBytes })),
})

export const remove = operation({
  input: z.object({ name: z.string(), version: z.string().optional() }),
  run({ name, version }, { warehouse }) {
    const held = warehouse.versions(name).map(component => component.version)
    const removed = warehouse.remove(name, version)
    if (removed.length > 0)
      return { removed: removed.map(component => ({ name, version: component.version })) }
    const message =
      held.length > 0
        ? `This peer does not hold ${name}@${version}. It has ${held.join(', ')}.`
        : `This peer does not hold ${name}. \`are list\` shows what it has.`
    throw new AreError('not-found', message)
  },
})

export const get = operation({
  input: z.object({
    name: z.string(),
    range: z.string().optional(),
    from: z.string().optional(),
    out: absolutePath,
  }),
  async run({ out, ...wanted }, { exchange, signal }) {
    const { info, from } = await exchange.withPackage({ ...wanted, signal }, (file, copy) =>
      unpackVerified(file, copy, out),
    )
    return { name: info.name, version: info.version, from }
  },
})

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
