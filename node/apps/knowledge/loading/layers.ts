import { GraphBuilder, tooManyTriples } from '../graph/builder.ts'
import type { Graph, Layers } from '../graph/graph.ts'
import { knowledgeLimits } from '../limits.ts'

/**
 * A layer is merged with the next unless it is this many times larger. So a query looks in five
 * layers at most, and a triple is written again only as often as its layer grows by a quarter.
 */
const sizeRatio = 4
/** Writing a layer as small as this costs less than starting the load's thread. */
const smallTriples = 5000

const sumOf = (layers: Layers, sizeOf: (graph: Graph) => number): number =>
  layers.reduce((sum, graph) => sum + sizeOf(graph), 0)

/** The base with these triples too. The layers that need not change are the same objects. */
export function withAdded(layers: Layers, loaded: Graph): Layers {
  if (layers.length === 0) return [loaded]
  const added = without(layers, loaded)
  if (added.size === 0) return layers
  const all = [...layers, added]
  if (sumOf(all, graph => graph.size) > knowledgeLimits.triples) throw tooManyTriples()
  // Layers share terms, so only one graph of them all can tell whether there are too many.
  if (sumOf(all, graph => graph.dictionary.text.length) > knowledgeLimits.textBytes)
    return [merged(all)]
  const kept = layers.findLastIndex(({ size }, at) => {
    const newer = sumOf(all.slice(at + 1), graph => graph.size)
    return size > Math.max(smallTriples, sizeRatio * newer)
  })
  return [...all.slice(0, kept + 1), merged(all.slice(kept + 1))]
}

function without(layers: Layers, loaded: Graph): Graph {
  const isKnown = new Uint8Array(loaded.size)
  for (const { dictionary, spo } of layers) {
    const ids = Int32Array.from(loaded.terms(), term => dictionary.idOf(term))
    for (let row = 0; row < loaded.size; row++) {
      const triple = [0, 1, 2].map(column => ids[loaded.spo.at(row, column)] as number)
      if (triple.includes(-1)) continue
      const [from, to] = spo.span(triple)
      if (from < to) isKnown[row] = 1
    }
  }
  if (!isKnown.includes(1)) return loaded
  const builder = new GraphBuilder()
  builder.addGraph(loaded, row => !isKnown[row])
  return builder.finish()
}

function merged(layers: Layers): Graph {
  const [only] = layers
  if (only && layers.length === 1) return only
  const builder = new GraphBuilder()
  for (const graph of layers) builder.addGraph(graph)
  return builder.finish()
}
