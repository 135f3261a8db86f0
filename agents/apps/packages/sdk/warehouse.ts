import type { FoundExport, SourceLine, Undecided } from '../formats/search.ts'

/** One version of an npm package. */
export interface PackageVersion {
  name: string
  version: string
}

export interface PackageInfo extends PackageVersion {
  /** Empty if the package has none. */
  description: string
  keywords: string[]
  license: string
  author: string
  /** Names the package's files: two copies with the same hash hold the same code. */
  filesHash: string
}

export interface PackageOrigin {
  /** The peer that brought it into the network. */
  addedBy: string
  /** By that peer's clock. Its later files under the same version replace the earlier. */
  addedAt: number
  /** An installed folder whose original was not found. No installer gets it. */
  searchOnly?: true | undefined
}

export interface PackageMatch extends PackageInfo, PackageOrigin {
  /** Depends on the words and this package alone, so scores from different peers compare. */
  score: number
  /** Its best functions for the words. Only a name's newest match has any. */
  exports?: FoundExport[]
  /** It is no package, but the source tree in this folder. */
  tree?: string
  /** In a source tree: the comments and inner functions that fit. */
  lines?: SourceLine[]
}

/** How far the index of functions has got. */
export interface IndexState {
  isWorking: boolean
  /** The first of the packages whose functions are not all indexed, and how many there are. */
  unindexed: Undecided[]
  count: number
}
