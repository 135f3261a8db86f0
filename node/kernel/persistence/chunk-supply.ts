import { chunkHashesOf, type Manifest } from '../../../crypto/bundle.ts'
import type { Hash } from '../../../crypto/hash.ts'
import { upgradeLimits } from '../../limits.ts'
import type { Bundles } from './bundles.ts'

/** Code for a peer that lacks it. No chunk goes twice, so it cannot keep this going, nor fetch another bundle's. */
export class ChunkSupply {
  private readonly sent = new Set<Hash>()

  constructor(private readonly bundles: Pick<Bundles, 'chunk'>) {}

  /** As many as one call takes. */
  next(manifest: Manifest, lacking: Hash[]): Map<Hash, Uint8Array> {
    const own = new Set(chunkHashesOf(manifest))
    const chunks = new Map<Hash, Uint8Array>()
    for (const hash of lacking) {
      if (chunks.size === upgradeLimits.chunksPerCall) break
      const chunk = own.has(hash) && !this.sent.has(hash) && this.bundles.chunk(hash)
      if (chunk) chunks.set(hash, chunk)
    }
    return chunks
  }

  /** Only once the peer has answered: after a silence, it may ask for them again. */
  noteSent(chunks: Map<Hash, Uint8Array>): void {
    for (const hash of chunks.keys()) this.sent.add(hash)
  }
}
