import { z } from 'zod'
import { type Hash, hashOf, hashSchema } from './hash.ts'
import { countSchema } from './packing.ts'
import { type Signed, SignedKind } from './signed.ts'

/** Files are stored and sent in chunks of this size. It is part of the format. */
export const chunkBytes = 256 * 1024

const fileSchema = z
  .object({ sizeBytes: countSchema, chunks: z.array(hashSchema) })
  .refine(file => file.chunks.length === Math.ceil(file.sizeBytes / chunkBytes), 'wrong size')

const manifestSchema = z.object({
  code: fileSchema,
  sourceMap: fileSchema.optional(),
  resources: z.array(z.object({ path: z.string().max(1024), file: fileSchema })),
})

export type BundleFile = z.infer<typeof fileSchema>
/** Names every byte of a bundle by hash, so that one signature covers them all. */
export type Manifest = z.infer<typeof manifestSchema>

export const signedBundle = new SignedKind('bundle', manifestSchema)

export interface BundleContent {
  code: Uint8Array
  sourceMap?: Uint8Array
  resources: { path: string; bytes: Uint8Array }[]
}

export function splitBundle(content: BundleContent): {
  manifest: Manifest
  chunks: Map<Hash, Uint8Array>
} {
  const chunks = new Map<Hash, Uint8Array>()
  const split = (bytes: Uint8Array): BundleFile => ({
    sizeBytes: bytes.length,
    chunks: chunksOf(bytes).map(chunk => {
      const hash = hashOf(chunk)
      chunks.set(hash, chunk)
      return hash
    }),
  })
  const manifest = {
    code: split(content.code),
    sourceMap: content.sourceMap && split(content.sourceMap),
    resources: content.resources.map(({ path, bytes }) => ({ path, file: split(bytes) })),
  }
  return { manifest, chunks }
}

export function chunksOf(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, index) =>
    bytes.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  )
}

export function filesOf({ code, sourceMap, resources }: Manifest): BundleFile[] {
  return [code, ...(sourceMap ? [sourceMap] : []), ...resources.map(resource => resource.file)]
}

/** Each hash once, though files may share chunks. */
export function chunkHashesOf(manifest: Manifest): Hash[] {
  return [...new Set(filesOf(manifest).flatMap(file => file.chunks))]
}

export function bundleHashOf(bundle: Signed): Hash {
  return hashOf(bundle.bytes)
}
