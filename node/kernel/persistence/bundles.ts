import {
  type BundleContent,
  type BundleFile,
  bundleHashOf,
  chunkBytes,
  chunkHashesOf,
  filesOf,
  type Manifest,
  signedBundle,
} from '../../../crypto/bundle.ts'
import { type Hash, hashOf } from '../../../crypto/hash.ts'
import type { PublicKey } from '../../../crypto/keys.ts'
import { Rejection } from '../../../crypto/rejection.ts'
import type { Signed } from '../../../crypto/signed.ts'
import { bundleLimits, MiB, retentionLimits } from '../../limits.ts'
import type { Code } from '../../platform/sandbox/sandbox.ts'
import { keyOf, Table } from '../../platform/store/table.ts'
import type { Audit } from '../base/audit.ts'
import type { RetentionParts } from '../base/retention.ts'
import { Retention } from '../base/retention.ts'

export interface BundlesParts extends RetentionParts {
  audit: Audit
  credits: { occupy(owner: PublicKey, more: { bytes: number }): void }
}

/** Two owners may sign the same files, and each signature must stay with its agents. */
export type BundleId = string

export const bundleIdOf = (hash: Hash, owner: string): BundleId => keyOf(hash, owner)

/** Code and resources, stored once per chunk however many agents and bundles share them. */
export class Bundles {
  private readonly signed: Table<Signed>
  private readonly holders: Table<number>
  /** What each held bundle adds to its owner's storage. */
  private readonly weights: Table<{ owner: string; bytes: number }>
  private readonly chunks: Table<Uint8Array>
  private readonly chunkUsers: Table<number>
  /** Spares a look at every chunk on each arrival. */
  private readonly complete: Table<true>
  private readonly unused: Retention

  constructor(private readonly parts: BundlesParts) {
    this.weights = new Table(parts.store, 'bundle-weight')
    this.signed = new Table(parts.store, 'bundle')
    this.holders = new Table(parts.store, 'bundle-holders')
    this.chunks = new Table(parts.store, 'chunk')
    this.chunkUsers = new Table(parts.store, 'chunk-users')
    this.complete = new Table(parts.store, 'bundle-complete')
    this.unused = new Retention(parts, 'bundle', retentionLimits.unusedBundles, id => this.drop(id))
  }

  /** Makes room for a verified bundle. It is collected unless someone holds it. */
  register(bundle: Signed): BundleId {
    const id = bundleIdOf(bundleHashOf(bundle), bundle.signer)
    if (this.signed.has(id)) return id
    this.signed.put(id, bundle)
    for (const hash of chunkHashesOf(signedBundle.read(bundle))) count(this.chunkUsers, hash, 1)
    // A restored home may hold a bundle before it has it again.
    if (!this.isHeld(id)) this.unused.keep(id)
    return id
  }

  get(id: BundleId): Signed | undefined {
    return this.signed.get(id)
  }

  require(id: BundleId): Signed {
    return this.signed.require(id)
  }

  hold(id: BundleId): void {
    if (count(this.holders, id, 1) > 1) return
    this.unused.spare(id)
    const signed = this.signed.get(id)
    if (!signed) return
    const weight = { owner: signed.signer, bytes: sizeOfBundle(signedBundle.read(signed)) }
    this.weights.put(id, weight)
    this.parts.credits.occupy(weight.owner, weight)
  }

  release(id: BundleId): void {
    if (count(this.holders, id, -1) > 0) return
    this.unused.keep(id)
    const weight = this.weights.get(id)
    this.weights.delete(id)
    if (weight) this.parts.credits.occupy(weight.owner, { bytes: -weight.bytes })
  }

  isHeld(id: BundleId): boolean {
    return this.holders.has(id)
  }

  isComplete(id: BundleId): boolean {
    return this.signed.has(id) && this.lacking(id).length === 0
  }

  lacking(id: BundleId): Hash[] {
    if (this.complete.has(id)) return []
    const lacking = chunkHashesOf(this.manifest(id)).filter(hash => !this.chunks.has(hash))
    if (lacking.length === 0) this.complete.put(id, true)
    return lacking
  }

  chunk(hash: Hash): Uint8Array | undefined {
    return this.chunks.get(hash)
  }

  /** The caller has checked the hash. */
  putChunk(hash: Hash, bytes: Uint8Array): void {
    if (this.chunkUsers.has(hash) && !this.chunks.has(hash)) this.chunks.put(hash, bytes)
  }

  /** Checks the signature again, as `read` does each hash, since a disk may change what it was given. */
  manifest(id: BundleId): Manifest {
    const signed = this.signed.require(id)
    if (bundleIdOf(bundleHashOf(signed), signed.signer) !== id) throw this.changed()
    try {
      return signedBundle.open(signed)
    } catch (error) {
      throw error instanceof Rejection ? this.changed() : error
    }
  }

  code(id: BundleId): Code {
    const { code, sourceMap } = this.manifest(id)
    const text = (file: BundleFile): string => this.read(file).toString()
    return { source: text(code), sourceMap: sourceMap && text(sourceMap) }
  }

  content(id: BundleId): BundleContent {
    const { code, sourceMap, resources } = this.manifest(id)
    return {
      code: this.read(code),
      sourceMap: sourceMap && this.read(sourceMap),
      resources: resources.map(({ path, file }) => ({ path, bytes: this.read(file) })),
    }
  }

  read(file: BundleFile, offset = 0, length = file.sizeBytes): Buffer {
    const first = Math.floor(offset / chunkBytes)
    const hashes = file.chunks.slice(first, Math.ceil((offset + length) / chunkBytes))
    const chunks = hashes.map(hash => {
      const chunk = this.chunks.require(hash)
      if (hashOf(chunk) === hash) return chunk
      throw this.changed()
    })
    const start = offset - first * chunkBytes
    return Buffer.concat(chunks).subarray(start, start + length)
  }

  private changed(): Rejection {
    const reason = 'A stored bundle is no longer what its owner signed. Check the disk.'
    this.parts.audit.record({ kind: 'tampering', reason })
    return new Rejection(reason)
  }

  private drop(id: BundleId): void {
    if (!this.signed.has(id)) return
    for (const hash of chunkHashesOf(signedBundle.read(this.signed.require(id)))) {
      if (count(this.chunkUsers, hash, -1) === 0) this.chunks.delete(hash)
    }
    this.signed.delete(id)
    this.complete.delete(id)
  }
}

export function sizeOfBundle(manifest: Manifest): number {
  return filesOf(manifest).reduce((sum, file) => sum + file.sizeBytes, 0)
}

/** Says which limit a bundle passes, if any. */
export function excessOf(manifest: Manifest): string | undefined {
  const { codeBytes, totalBytes, files } = bundleLimits
  const sizeBytes = sizeOfBundle(manifest)
  if (manifest.code.sizeBytes > codeBytes) return `its code is over ${codeBytes / MiB} MiB`
  if (manifest.resources.length > files) return `it has more than ${files} resource files`
  if (sizeBytes > totalBytes) return `its code and resources are over ${totalBytes / MiB} MiB`
  return undefined
}

function count(counts: Table<number>, key: string, change: 1 | -1): number {
  const total = (counts.get(key) ?? 0) + change
  if (total > 0) counts.put(key, total)
  else counts.delete(key)
  return total
}
