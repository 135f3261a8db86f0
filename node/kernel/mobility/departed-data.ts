import { LRUCache } from 'lru-cache'
import { ownCopy } from '../../../crypto/frozen.ts'
import type { Hash } from '../../../crypto/hash.ts'
import { type Pieces, piecesOf, withOffsets } from '../../../migration/pieces.ts'
import { moveLimits } from '../../limits.ts'
import type { Cancel } from '../../platform/clock.ts'
import type { Tasks } from '../base/tasks.ts'
import type { AgentId } from '../persistence/resident.ts'

interface Kept {
  data: Uint8Array
  pieces: Pieces | undefined
  cancelDrop: Cancel
}

/**
 * The data that large agents left with, so that one which soon comes back brings only what has
 * changed. It is kept by agent, or a hash would be enough to read another's data.
 */
export class DepartedData {
  private readonly kept = new LRUCache<AgentId, Kept>({
    maxSize: moveLimits.departed.totalBytes,
    sizeCalculation: ({ data }) => data.length,
    dispose: ({ cancelDrop }) => cancelDrop(),
  })

  constructor(private readonly parts: { tasks: Tasks }) {}

  keep(agent: AgentId, data: Uint8Array, pieces: Pieces | undefined): void {
    const cancelDrop = this.parts.tasks.after(moveLimits.departed.ms, () => this.kept.delete(agent))
    this.kept.set(agent, { data: ownCopy(data), pieces, cancelDrop })
  }

  /** They stay valid for as long as the caller holds them. */
  piecesOf(agent: AgentId): Map<Hash, Uint8Array> {
    const kept = this.kept.get(agent)
    if (!kept) return new Map()
    kept.pieces ??= piecesOf(kept.data)
    return new Map(
      withOffsets(kept.pieces).map(({ hash, offset, length }) => [
        hash,
        kept.data.subarray(offset, offset + length),
      ]),
    )
  }
}
