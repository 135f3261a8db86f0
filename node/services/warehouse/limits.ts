const MiB = 1024 * 1024

export const warehouseLimits = {
  /** A package past any of these four is refused. */
  tarballBytes: 128 * MiB,
  unpackedBytes: 512 * MiB,
  filesPerPackage: 50_000,
  manifestBytes: MiB,
  /** Writers pad an archive to a whole record. An archive with more after its end is refused. */
  paddingBytes: MiB,
  /** A source folder whose files npm's rules cannot list within these is refused. */
  listingMs: 60_000,
  listingHeapMiB: 256,
  /** One `add` looks at this many folders and archives, and reports where it stopped. */
  placesPerAdd: 200_000,

  tagsPerName: 100,

  /** A peer lists the versions of a name in pages. Those past the last page are not seen. */
  pageBytes: MiB / 2,
  pagesPerName: 64,
  /** Further questions to the network, and further downloads, wait their turn. */
  surveysAtOnce: 32,
  downloadsAtOnce: 8,
  pieceBytes: MiB / 2,
  pieceMs: 30_000,
  /** How long, and how often, a download waits for its last holder to come back. */
  reconnectMs: 10_000,
  downloadRetries: 3,
  /** Older ones start again from their first byte. */
  unfinishedDownloads: 8,

  /** Longer texts are cut where they are shown and indexed. The package itself stays whole. */
  descriptionChars: 500,
  labelChars: 100,
  keywords: 50,
  readmeBytes: 64 * 1024,
  /** Distinct words of one README in the index. The most frequent are kept. */
  readmeWords: 400,

  /** The rest of a longer query is ignored. */
  queryChars: 500,
  queryWords: 16,
  /** A search returns the best of a name's matching versions, newest first among equals. */
  versionsPerMatch: 20,
} as const

export function inMiB(sizeBytes: number): string {
  return `${sizeBytes / MiB} MiB`
}
