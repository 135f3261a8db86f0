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

export interface PackageMatch extends PackageInfo {
  /** Depends on the words and this package alone, so scores from different peers compare. */
  score: number
  /** The peer that brought it into the network. */
  addedBy: string
}
