import type {
  KnowledgeBaseInfo,
  KnowledgeLoad,
} from '../../../../agents/apps/knowledge/sdk/knowledge.ts'
import { GraphBuilder } from '../graph/builder.ts'
import { fileBytesOf, readGraph, writeGraph } from '../graph/graph-file.ts'
import type { Triple } from '../graph/terms.ts'
import { knowledgeLimits } from '../limits.ts'
import { withAdded } from './layers.ts'
import { fileSource, readSource } from './sources.ts'
import { unreasonedTermsOf } from './unreasoned.ts'

type Prefixes = KnowledgeBaseInfo['prefixes']

export interface BuildOrder extends Pick<KnowledgeLoad, 'files' | 'text' | 'baseIri'> {
  name: string
  /** What is added to. */
  earlier?: { files: string[]; prefixes: Prefixes }
  out: string
}

export interface Built extends Pick<KnowledgeBaseInfo, 'triples' | 'sizeBytes' | 'prefixes'> {
  /** Of its layers: some of the earlier ones, and `out` if anything was added. */
  files: string[]
  notReasonedWith: string[]
}

const triplesPerNotice = 50_000

/** Writes a base's newest layer. `onProgress` hears how many triples have been read. */
export async function build(order: BuildOrder, onProgress: (read: number) => void): Promise<Built> {
  const { name, earlier, files = [], text, baseIri, out } = order
  const before = await Promise.all((earlier?.files ?? []).map(file => readGraph(file, name)))
  const builder = new GraphBuilder()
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
  const loaded = builder.finish()
  const layers = withAdded(before, loaded)
  for (const graph of layers) if (!before.includes(graph)) await writeGraph(out, graph)
  return {
    files: layers.map(graph => earlier?.files[before.indexOf(graph)] ?? out),
    triples: layers.reduce((sum, graph) => sum + graph.size, 0),
    sizeBytes: layers.reduce((sum, graph) => sum + fileBytesOf(graph), 0),
    prefixes: [...prefixes.values()],
    notReasonedWith: unreasonedTermsOf(loaded),
  }
}
