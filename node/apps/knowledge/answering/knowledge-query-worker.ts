import type { AnswerBundle } from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { serve } from '../../../platform/threads/serve.ts'
import type { Graph } from '../graph/graph.ts'
import { readGraph } from '../graph/graph-file.ts'
import { type OpenBase, OpenQueries } from './open-queries.ts'
import type { BaseOnDisk, Order, Querying } from './query-thread.ts'

const queries = new OpenQueries()
/** By file. An open query keeps the version that it began with. */
const graphs = new Map<string, Promise<Graph>>()

function graphIn(file: string, name: string): Promise<Graph> {
  const reading = graphs.get(file) ?? readGraph(file, name)
  graphs.set(file, reading)
  reading.catch(() => graphs.delete(file))
  return reading
}

async function open({ name, files, prefixes }: BaseOnDisk): Promise<OpenBase> {
  return { name, prefixes, layers: await Promise.all(files.map(file => graphIn(file, name))) }
}

async function answer(order: Order): Promise<AnswerBundle> {
  if ('continuation' in order) return queries.resume(order.asker, order.continuation)
  return queries.begin(order.asker, order.query, await Promise.all(order.bases.map(open)))
}

serve<Querying>(answer, ({ forget }) => graphs.delete(forget))
