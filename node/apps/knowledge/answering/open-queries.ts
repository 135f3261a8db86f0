import type {
  AnswerBundle,
  KnowledgeBaseInfo,
  KnowledgeContinuation,
  KnowledgeQuery,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { AreError } from '../../../errors.ts'
import { minute } from '../../../limits.ts'
import { knowledgeLimits } from '../limits.ts'
import { answersTo, type NamedBase } from './answers.ts'
import { type Asker, Cursor } from './cursor.ts'
import { planOf } from './plan.ts'
import { Workspace } from './workspace.ts'

export interface OpenBase extends NamedBase {
  prefixes: KnowledgeBaseInfo['prefixes']
}

const handleMinutes = knowledgeLimits.handleIdleMs / minute
const gone = `The handle is no longer open: it went unused for ${handleMinutes} minutes, it made room for other queries, or the peer restarted. Ask the query again.`
const tooLarge =
  'The query needs too much memory to keep its answers distinct. Narrow it, or have it show every variable.'

/** The queries that have more to give, within the limits on their number, age and memory. */
export class OpenQueries {
  private readonly cursors = new Map<string, Cursor>()
  /** Those that have given their last bundle, and are kept only to give it again. */
  private readonly finished = new WeakSet<Cursor>()

  async begin(asker: Asker, query: KnowledgeQuery, bases: OpenBase[]): Promise<AnswerBundle> {
    const workspace = new Workspace()
    const declared = bases.flatMap(base => base.prefixes)
    const plan = planOf(query, declared)
    const heading = {
      variables: [...plan.shown.keys()].map(variable => variable.slice(1)),
      kb: bases.map(base => base.name),
      pattern: query.pattern,
    }
    workspace.bytes += plan.premises.dictionary.text.length
    const answers = answersTo(plan, bases, workspace)
    const size = query.bundleSize ?? knowledgeLimits.defaultBundle
    const cursor = new Cursor(asker, heading, answers, workspace, size, () =>
      this.keepMemoryBounded(),
    )
    this.cursors.set(cursor.id, cursor)
    try {
      const bundle = await cursor.bundle(0, undefined)
      if (typeof bundle.continuation === 'string') this.cursors.delete(cursor.id)
      const prefixes = plan.prefixes.slice(0, knowledgeLimits.shownPrefixes)
      return { ...bundle, prefixes: Object.fromEntries(prefixes) }
    } catch (error) {
      this.cursors.delete(cursor.id)
      throw error
    } finally {
      this.makeRoom()
    }
  }

  async resume(asker: Asker, { handle, bundleSize }: KnowledgeContinuation): Promise<AnswerBundle> {
    this.makeRoom()
    const [id = '', number] = handle.split('.')
    const cursor = this.cursors.get(id)
    if (!cursor)
      return { answers: [], variables: [], kb: [], pattern: '', continuation: 'end', reason: gone }
    if (cursor.asker.agent !== asker.agent || cursor.asker.owner !== asker.owner)
      throw new AreError('forbidden', 'That handle belongs to another asker. Ask your own query.')
    if (bundleSize === 0) return this.drop(cursor, 'The asker has ended the query.')
    const coming = cursor.bundle(Number(number), bundleSize)
    const bundle = await coming.catch(error => {
      this.drop(cursor, gone)
      throw error
    })
    if (typeof bundle.continuation === 'string') this.finished.add(cursor)
    return bundle
  }

  private drop(cursor: Cursor, reason: string): AnswerBundle {
    this.cursors.delete(cursor.id)
    return cursor.end(reason)
  }

  /** The owner with the most handles gives one up, so that no one crowds the others out. */
  private makeRoom(): void {
    const oldestAllowed = performance.now() - knowledgeLimits.handleIdleMs
    for (const cursor of this.cursors.values())
      if (cursor.usedAt < oldestAllowed) this.drop(cursor, gone)
    if (this.cursors.size <= knowledgeLimits.handles) return
    const oldestFirst = [...this.cursors.values()].sort((a, b) => a.usedAt - b.usedAt)
    const held = new Map<string, number>()
    for (const { asker } of oldestFirst) held.set(asker.owner, (held.get(asker.owner) ?? 0) + 1)
    const most = Math.max(...held.values())
    const loser =
      oldestFirst.find(cursor => this.finished.has(cursor)) ??
      oldestFirst.find(cursor => held.get(cursor.asker.owner) === most)
    if (loser) this.drop(loser, gone)
  }

  private keepMemoryBounded(): void {
    const cursors = [...this.cursors.values()]
    const sizes = cursors.map(cursor => cursor.workspace.bytes)
    if (sizes.reduce((sum, bytes) => sum + bytes, 0) <= knowledgeLimits.workingBytes) return
    cursors[sizes.indexOf(Math.max(...sizes))]?.end(tooLarge)
  }
}
