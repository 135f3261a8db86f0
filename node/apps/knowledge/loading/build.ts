import type {
  KnowledgeBaseInfo,
  KnowledgeLoad,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { GraphBuilder } from '../graph/builder.ts'
import { readGraph, writeGraph } from '../graph/graph-file.ts'
import type { Triple } from '../graph/terms.ts'
import { knowledgeLimits } from '../limits.ts'
import { fileSource, readSource } from './sources.ts'

type Prefixes = KnowledgeBaseInfo['prefixes']

export interface BuildOrder extends Pick<KnowledgeLoad, 'files' | 'text' | 'baseIri'> {
  name: string
  /** What is added to. */
  earlier?: { file: string; prefixes: Prefixes }
  out: string
}

export type Built = Pick<KnowledgeBaseInfo, 'triples' | 'sizeBytes' | 'prefixes'>

const triplesPerNotice = 50_000

/** Writes a base's next version to a new file. `onProgress` hears how many triples have been read. */
export async function build(order: BuildOrder, onProgress: (read: number) => void): Promise<Built> {
  const { name, earlier, files = [], text, baseIri, out } = order
  const builder = new GraphBuilder(earlier && (await readGraph(earlier.file, name)))
  const prefixes = new Map(earlier?.prefixes.map(pair => [`${pair.prefix}:${pair.iri}`, pair]))
  let read = 0
  const listeners = {
    onTriple(triple: Triple): void {
      builder.add(triple)
      if (++read % triplesPerNotice === 0) onProgress(read)
    },
    onPrefix(prefix: string, iri: string): void {
      const key = `${prefix}:${iri}`
      if (prefixes.size < knowledgeLimits.prefixes && key.length <= knowledgeLimits.prefixChars)
        prefixes.set(key, { prefix, iri })
    },
  }
  for (const file of files) readSource(await fileSource(file, baseIri), listeners)
  if (text !== undefined) readSource({ name: 'text', bytes: Buffer.from(text), baseIri }, listeners)
  const graph = builder.finish()
  const sizeBytes = await writeGraph(out, graph)
  return { triples: graph.size, sizeBytes, prefixes: [...prefixes.values()] }
}
