import { z } from 'zod'
import {
  type Answer,
  type HistoryEntry,
  type MiningNews,
  type MiningQuestion,
  miningLimits,
  type UserOrder,
} from '../../../../agents/apps/mining/formats/mining.ts'
import { decode, encode } from '../../../../agents/formats/state-codec.ts'
import { absolutePath, nothing, timeoutSchema } from '../../../doors/api/input.ts'
import { within } from '../../../doors/api/waiting.ts'
import { AreError } from '../../../errors.ts'
import type { Correspondence } from '../../../kernel/mail/user-desk.ts'
import { levelOf } from '../../../kernel/security/access.ts'
import type { AppHost } from '../../app-host.ts'
import { consult } from '../../consulting.ts'
import { exampleOf } from '../../packages/search-question.ts'
import { reachablePeer } from '../../reachable-peer.ts'
import { miningRequestOf } from '../mining-request.ts'
import { type Context, operation } from '../parts.ts'
import { type Mined, type MiningProgress, minedOf, progressOf, rowOf } from './mining-views.ts'
import { watchServer } from './server-watch.ts'

const oneEntry = z.object({ id: z.int().positive() })
const following = z.object({ out: absolutePath.optional(), timeoutMs: timeoutSchema.optional() })

type Following = z.infer<typeof following> & { id: number }

export const mine = operation({
  summary: 'Compose a program from packages',
  input: following.extend({
    request: z.string(),
    examples: z.array(z.string()).default([]),
    server: z.string().optional(),
    /** Whether the caller will answer questions, with `mine-answer`. */
    attended: z.boolean().default(false),
    /** With `attended`: a question still waits after the caller has left, who may come back. */
    patient: z.boolean().default(false),
    trace: z.boolean().default(false),
  }),
  async run(input, context: Context<MiningProgress>): Promise<Mined> {
    const { host, mining, packageWriter } = context
    const { text, examples } = miningRequestOf(input.request, input.examples)
    const accepted = examples.length === 0 ? mining.history.acceptedExamples(text) : undefined
    const request = { text, examples: accepted ?? examples }
    // Examples that the user has not given now are not sent to another peer.
    const server = reachablePeer(host, accepted ? undefined : input.server)
    if (request.examples.length > 0) refuseGuest(host, server)
    if (input.out && request.examples.length > 0) await packageWriter.checkFolder(input.out)

    const id = mining.history.entries.nextId()
    const letter = host.store.atomically(() => {
      const askedAt = host.clock.now()
      mining.history.entries.put({ ...request, id, server, askedAt, state: 'INITIAL' })
      return tell(host, { mine: id, isAttended: input.attended, isTraced: input.trace }, reason =>
        mining.history.end(id, { kind: 'failed', reason }),
      )
    })
    context.progress({ kind: 'opened', id, server })
    try {
      return await follow({ ...input, id }, context)
    } finally {
      letter.close()
      const isOpen = mining.history.entries.get(id)?.outcome === undefined
      if (isOpen && input.attended && !input.patient)
        host.tasks.run(() => tell(host, { leave: id }).close())
    }
  },
})

/** Waits for an earlier request if it is still under way, and gives what `mine` would have. */
export const mineResult = operation({
  summary: 'Get the outcome of a mining request',
  input: following.extend(oneEntry.shape),
  run: (input, context: Context<MiningProgress>): Promise<Mined> => follow(input, context),
})

export const mineAnswer = operation({
  summary: "Answer a mining request's question",
  /** Without `answer`, the question is passed over. */
  input: oneEntry.extend({ answer: z.string().optional() }),
  async run({ id, answer }, context) {
    const { question } = entryOf(id, context)
    if (!question) throw new AreError('conflict', `Request ${id} is not waiting for an answer.`)
    await order(context, { answer: id, ...answerTo(question, answer?.trim()) })
    return { id }
  },
})

export const history = operation({
  summary: 'List the mining requests',
  input: nothing,
  run: (_, { mining }) => mining.history.entries.list().map(rowOf),
})

export const accept = operation({
  summary: 'Mark a mined program as right',
  input: oneEntry.extend({ share: z.boolean().default(false) }),
  run: ({ id, share }, context) =>
    changeEntry(id, context, { judge: id, verdict: 'accepted', isShared: share }),
})

export const reject = operation({
  summary: 'Mark a mined program as wrong',
  input: oneEntry,
  run: ({ id }, context) =>
    changeEntry(id, context, { judge: id, verdict: 'rejected', isShared: false }),
})

export const mineCancel = operation({
  summary: 'End a mining request that is under way',
  input: oneEntry,
  run: ({ id }, context) => changeEntry(id, context, { cancel: id }),
})

export const forget = operation({
  summary: 'Delete a mining request',
  input: oneEntry,
  async run({ id }, context) {
    entryOf(id, context)
    await order(context, { forget: id })
    return { id }
  },
})

function refuseGuest(host: AppHost, server: string): void {
  if (levelOf(host, host.members.named(server)?.owner ?? '') !== 'guest') return
  const message = `${server} is a guest, and examples never go to a guest. Name a member with --server.`
  throw new AreError('forbidden', message)
}

async function follow(
  { id, out, timeoutMs }: Following,
  context: Context<MiningProgress>,
): Promise<Mined> {
  const { host, mining, packageWriter, progress, signal } = context
  const { outcome: known, question, missing, server } = entryOf(id, context)
  const ended = Promise.withResolvers<void>()
  let shown = Promise.resolve()
  // A message's XML takes a moment the first time, and what follows must not overtake it.
  const show = (news: MiningNews): void => {
    shown = shown.then(async () => progress(await progressOf(id, news)))
  }
  const stop = mining.history.follow(id, news => (news ? show(news) : ended.resolve()))
  if (missing) show({ kind: 'missing', missing })
  if (question) show({ kind: 'question', question })
  const unwatch = watchServer(host, server, text => show({ kind: 'step', text }))
  const waiting = known ? Promise.resolve() : within(ended.promise, timeoutMs, signal)
  await waiting.finally(stop).finally(unwatch)
  await shown

  const entry = entryOf(id, context)
  const { text, outcome } = entry
  if (outcome?.kind !== 'found' || out === undefined) return minedOf(entry)
  const { program, examples } = outcome
  progress({ kind: 'status', text: 'Writing the package' })
  const written = await packageWriter.write({ program, text, examples, out }, signal)
  return minedOf(entry, { out, ...written })
}

export function entryOf(id: number, { mining }: Context<never>): HistoryEntry {
  const entry = mining.history.entries.get(id)
  if (entry) return entry
  throw new AreError('not-found', `There is no request ${id} here. \`are history\` lists them.`)
}

function answerTo(question: MiningQuestion, typed = ''): Answer {
  if (typed === '') return {}
  if (question.kind === 'which') return { example: exampleOf(`${question.args} => ${typed}`) }
  if (typed.length <= miningLimits.answerChars) return { words: typed }
  throw new AreError('invalid', `Answer in at most ${miningLimits.answerChars} characters.`)
}

function order(context: Context<never>, content: UserOrder): Promise<unknown> {
  const agent = `UIAgent@${context.host.members.self.name}`
  return consult(context, agent, { performative: 'request', content })
}

async function changeEntry(
  id: number,
  context: Context<never>,
  change: UserOrder,
): Promise<ReturnType<typeof rowOf>> {
  entryOf(id, context)
  await order(context, change)
  return rowOf(entryOf(id, context))
}

/** The outcome comes to the history, so that it is there after a restart too. */
function tell(
  { userDesk, members }: AppHost,
  content: UserOrder,
  onFailure?: (reason: string) => void,
): Correspondence {
  const draft = { performative: 'request', content: encode(content) }
  return userDesk.send(`UIAgent@${members.self.name}`, draft, reply => {
    if (reply.performative !== 'inform') onFailure?.(String(Object(decode(reply.content)).reason))
  })
}
